"""Sends a server many requests that all differ, and prints its memory as it goes.

    python benchmarks/memory.py [--requests 100000]

It fails if the second half of the run adds more than 5%, if a worker was replaced, which would
hide a leak, or if the first requests get other bytes when they are sent again at the end.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from servers import running_server
from varied_requests import varied_request

SAMPLES = 10
REPEATED = 200
MOST_GROWTH = 1.05


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    total = parser.parse_args().requests
    with running_server("--workers", "1", "--log-level", "warning") as client:

        def answer(number: int) -> tuple[int, bytes]:
            response = client.post("/v1/transform", json=varied_request(number))
            return response.status_code, response.content

        server = psutil.Process(client.process.pid)
        first = [answer(number) for number in range(REPEATED)]
        helpers = server.children(recursive=True)
        codes, sizes = Counter[int](), []
        print("requests  server MiB  other processes MiB")
        for number in range(1, total + 1):
            codes[answer(number)[0]] += 1
            if number % (total // SAMPLES) == 0:
                others = sum(each.memory_info().rss for each in server.children(recursive=True))
                own = server.memory_info().rss
                sizes.append(own + others)
                print(f"{number:8}  {own / 2**20:10.1f}  {others / 2**20:19.1f}", flush=True)
        checks = {
            "memory stayed flat": sizes[-1] <= sizes[SAMPLES // 2 - 1] * MOST_GROWTH,
            "one worker answered them all": helpers == server.children(recursive=True),
            "same bytes at the end": first == [answer(number) for number in range(REPEATED)],
        }
    print(f"HTTP codes: {dict(codes)}", *(f"{k}: {v}" for k, v in checks.items()), sep="\n")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())

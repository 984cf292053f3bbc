"""Sends a server many requests that all differ, and prints its memory as it goes.

    python benchmarks/memory.py [--requests 100000]

It fails if the second half of the run adds more than 5%, if a worker was replaced, which would
hide a leak, or if the first requests get other bytes when they are sent again at the end.
"""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import chain, pairwise
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from servers import running_server
from varied_requests import varied_request

SAMPLES = 10
REPEATED = 200
MOST_GROWTH = 1.05
CONNECTIONS = 4


def answers(port: int, numbers: range) -> list[tuple[int, bytes]]:
    """It uses http.client, since httpx would take as long as the jobs do."""

    def send(share: range) -> list[tuple[int, bytes]]:
        found = []
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for number in share:
                body = json.dumps(varied_request(number)).encode()
                connection.request("POST", "/v1/transform", body)
                response = connection.getresponse()
                found.append((response.status, response.read()))
        return found

    with ThreadPoolExecutor(CONNECTIONS) as threads:
        shares = [numbers[n::CONNECTIONS] for n in range(CONNECTIONS)]
        return [*chain.from_iterable(threads.map(send, shares))]


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    total = parser.parse_args().requests
    with running_server("--workers", "1", "--log-level", "warning") as client:
        port = client.base_url.port
        server = psutil.Process(client.process.pid)
        first = answers(port, range(REPEATED))
        helpers = server.children(recursive=True)
        codes, sizes = Counter[int](), []
        print("requests  server MiB  other processes MiB")
        for start, end in pairwise(total * n // SAMPLES for n in range(SAMPLES + 1)):
            codes.update(code for code, _ in answers(port, range(start, end)))
            others = sum(each.memory_info().rss for each in server.children(recursive=True))
            own = server.memory_info().rss
            sizes.append(own + others)
            print(f"{end:8}  {own / 2**20:10.1f}  {others / 2**20:19.1f}", flush=True)
        checks = {
            "memory stayed flat": sizes[-1] <= sizes[SAMPLES // 2 - 1] * MOST_GROWTH,
            "one worker answered them all": helpers == server.children(recursive=True),
            "same bytes at the end": first == answers(port, range(REPEATED)),
        }
    print(f"HTTP codes: {dict(codes)}", *(f"{k}: {v}" for k, v in checks.items()), sep="\n")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())

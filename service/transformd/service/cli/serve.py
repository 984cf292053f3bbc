"""`transformd serve`: the HTTP service."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Sequence

import uvicorn

from transformd.service.http.app import create_app


def main(arguments: Sequence[str]) -> int:
    parser = ArgumentParser(prog="transformd serve", description="Starts the HTTP service.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    options = parser.parse_args(arguments)
    uvicorn.run(create_app(), host=options.host, port=options.port, access_log=False)
    return 0

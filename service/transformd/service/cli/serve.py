"""`transformd serve`: the HTTP service."""

from __future__ import annotations

import shutil
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence

import uvicorn
from pydantic import ValidationError

from transformd.service.http.app import create_app
from transformd.service.http.logs import logging_config
from transformd.service.settings import Settings


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="transformd serve",
        description="Starts the HTTP service. Each flag is also a variable, as TRANSFORMD_PORT.",
        epilog="TRANSFORMD_TOKEN sets the bearer token. It has no flag, which `ps` would show.",
        argument_default=SUPPRESS,
    )
    for name, field in Settings.model_fields.items():
        flag = f"--{name.replace('_', '-')}"
        if field.annotation is bool:
            parser.add_argument(flag, action="store_true", help=field.description)
        elif name != "token":
            default = f" ({field.default})" if field.default and not field.default_factory else ""
            parser.add_argument(flag, help=f"{field.description}{default}")
    return parser


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    try:
        settings = Settings(**vars(parser.parse_args(arguments)))
    except ValidationError as error:
        faults = [
            " ".join([*map(str, e["loc"]), e["msg"].removeprefix("Value error, ")])
            for e in error.errors()
        ]
        parser.error("; ".join(faults))
    if settings.mlir_opt and not shutil.which(settings.mlir_opt):
        parser.error(f"--mlir-opt: {settings.mlir_opt} is not a program")
    uvicorn.run(
        create_app(settings),
        host=settings.host,
        port=settings.port,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        log_config=logging_config(settings.log_level),
    )
    return 0

"""`transformd serve`: the HTTP service."""

from __future__ import annotations

import logging.config
import resource
import shutil
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn
from pydantic import ValidationError

from transformd.interpreter import api
from transformd.service.delegation import engines
from transformd.service.http.app import create_app
from transformd.service.http.connection import Connection
from transformd.service.http.logs import logging_config
from transformd.service.native.toolchain import Toolchain
from transformd.service.settings import Settings

# Longer than clients and proxies keep a connection, so that none is closed as a request sets out.
_IDLE_SECONDS = 75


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


def _fault_of(mlir_opt: engines.Program) -> str | None:
    """Better to refuse to start than to fail every delegated job."""
    if not shutil.which(mlir_opt.path):
        return "is not a program"
    try:
        report = engines.run(api.Request("", entry_point=None, check="off"), "mlir-opt", mlir_opt)
    except (OSError, UnicodeError) as error:
        return f"cannot be used: {error}"
    if report.tool and report.tool.caveat:
        logging.getLogger("transformd").warning(report.tool.caveat)
    if report.status == "ok" and report.ir:
        return None
    said = report.diagnostics[0].message.splitlines()[0] if report.diagnostics else "no output"
    return f"does not work as mlir-opt 22 does: {said}"


def _allow_all_descriptors() -> None:
    """The usual soft limit of 1,024 would let idle connections keep a worker from starting."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS refuses "unlimited"
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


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
    if settings.mlir_opt_allow and not settings.mlir_opt:
        parser.error("--mlir-opt-allow needs --mlir-opt")
    logging.config.dictConfig(logging_config(settings.log_level))
    if settings.other_engine and (fault := _fault_of(settings.other_engine)):
        parser.error(f"--mlir-opt: {settings.mlir_opt} {fault}")
    if settings.measure:
        Toolchain(settings.mlir_opt).require_all()
    _allow_all_descriptors()
    connection: Any = partial(Connection, settings.stall_ms / 1e3)
    uvicorn.run(
        create_app(settings),
        host=settings.host,
        port=settings.port,
        http=connection,
        ws="none",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=_IDLE_SECONDS,
        log_config=None,
    )
    return 0

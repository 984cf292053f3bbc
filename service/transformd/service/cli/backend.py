"""Where a command's jobs run: in this process, in a local mlir-opt, or on a server."""

from __future__ import annotations

import gc
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from transformd.interpreter import api, plugins
from transformd.service.cli import files
from transformd.service.delegation import engines

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from transformd.service.client import Client
    from transformd.service.delegation.engines import Engine
    from transformd.service.schemas import TransformResponse

_OBJECTS_LEFT_BY_EARLIER_JOBS = 500_000
ENGINES = ("auto", "builtin", "mlir-opt")
OPTIONS = {
    "server": "run on the service at this URL (TRANSFORMD_SERVER)",
    "mlir-opt": "an mlir-opt 22 to run what is not builtin (TRANSFORMD_MLIR_OPT)",
    "mlir-opt-allow": "a file of its further passes and ops to allow (TRANSFORMD_MLIR_OPT_ALLOW)",
    "engine": "builtin, mlir-opt, or auto: mlir-opt takes only the steps that are not builtin",
}


def _patience() -> float | None:
    if not (given := os.environ.get("TRANSFORMD_PATIENCE")):
        return None
    if not given.replace(".", "", 1).isdecimal():
        raise OSError(f"TRANSFORMD_PATIENCE: expected seconds, got '{given}'")
    return float(given)


class Result(NamedTuple):
    report: api.Report
    received: TransformResponse | None = None

    @property
    def response(self) -> TransformResponse:
        from transformd.service.schemas import TransformResponse

        return self.received.unescaped() if self.received else TransformResponse.of(self.report)


class Backend:
    """A flag wins over a variable, so `--mlir-opt` runs here even with TRANSFORMD_SERVER set."""

    def __init__(
        self,
        server: str | None,
        mlir_opt: str | None,
        engine: Any = None,
        allow_list: str | None = None,
    ) -> None:
        if server and (mlir_opt or allow_list):
            raise OSError("--mlir-opt cannot go with --server, which has its own")
        if server and plugins.files():
            raise OSError("--load cannot go with --server: give it to `transformd serve`")
        is_local = mlir_opt or plugins.files()
        self.server = server or (None if is_local else os.environ.get("TRANSFORMD_SERVER"))
        self.mlir_opt = None if self.server else mlir_opt or os.environ.get("TRANSFORMD_MLIR_OPT")
        self.engine: Engine = engine or "auto"
        self.other: engines.Program | None = None
        if self.mlir_opt:
            from shutil import which

            if not (program := which(self.mlir_opt)):
                raise OSError(f"--mlir-opt: {self.mlir_opt} is not a program")
            files.protect([program])
            allow_list = allow_list or os.environ.get("TRANSFORMD_MLIR_OPT_ALLOW") or None
            self.other = engines.Program(self.mlir_opt, allow_list)
            if allow_list:
                from transformd.service.delegation.screening import Allowed

                files.protect([allow_list])
                Allowed.upstream().with_file(allow_list)  # a fault in it ends the command now

    @staticmethod
    def add_options(parser: ArgumentParser, *, with_engine: bool = True) -> None:
        parser.add_argument("--server", metavar="URL", help=OPTIONS["server"])
        parser.add_argument("--mlir-opt", metavar="PATH", help=OPTIONS["mlir-opt"])
        parser.add_argument("--mlir-opt-allow", metavar="FILE", help=OPTIONS["mlir-opt-allow"])
        if with_engine:
            parser.add_argument("--engine", choices=ENGINES, help=OPTIONS["engine"])

    @classmethod
    def of(cls, options: Namespace) -> Backend:
        engine = getattr(options, "engine", None)
        return cls(options.server, options.mlir_opt, engine, options.mlir_opt_allow)

    @cached_property
    def client(self) -> Client:
        from transformd.service.client import Client

        assert self.server
        return Client(self.server, patience=_patience())

    def run(self, request: api.Request, engine: Engine | None = None) -> Result:
        engine = engine or self.engine
        if not self.server:
            if gc.get_count()[0] > _OBJECTS_LEFT_BY_EARLIER_JOBS:
                gc.collect()
            return Result(engines.run(request, engine, self.other))
        from transformd.service.schemas import TransformRequest

        response = self.client.transform(TransformRequest.of(request, engine))
        return Result(response.to_api(), response)

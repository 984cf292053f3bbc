"""The service's settings. Each is a flag of `serve` and a TRANSFORMD_* variable; the flag wins."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, SecretStr, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from transformd.service.delegation.engines import Program
from transformd.service.host import cores, is_loopback


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TRANSFORMD_", env_ignore_empty=True, hide_input_in_errors=True
    )

    host: str = Field("127.0.0.1", description="the address to listen on")
    port: int = Field(8000, ge=0, le=65535, description="the port to listen on")
    public: bool = Field(False, description="allow a non-loopback address with no token")
    token: SecretStr | None = Field(None, description="the bearer token that /v1/ requires")
    cors_origins: str = Field("", description="origins that browsers may call from, with commas")
    allowed_hosts: str = Field("", description="host names to answer to, besides localhost")
    workers: PositiveInt = Field(default_factory=cores, description="processes; one a core")
    queue: NonNegativeInt = Field(256, description="requests that may wait for a worker")
    timeout_ms: PositiveInt = Field(60_000, description="the time limit of a job")
    memory_mib: int = Field(2048, ge=512, description="the memory limit of a worker")
    body_mib: PositiveInt = Field(80, description="the largest request body")
    buffer_mib: PositiveInt = Field(1024, description="the most that bodies and answers may hold")
    stall_ms: PositiveInt = Field(
        30_000, description="drop a client with no progress for this long"
    )
    mlir_opt: str | None = Field(None, description="an mlir-opt 22 to run what is not builtin")
    mlir_opt_allow: str | None = Field(
        None, description="a file that lists that tool's further passes and ops which may run"
    )
    measure: bool = Field(False, description="run callers' native code, to time it")
    log_level: Literal["info", "warning", "error"] = Field("info", description="info logs requests")

    @property
    def origins(self) -> list[str]:
        """As a browser writes them."""
        return [each.lower().rstrip("/") for each in self.cors_origins.replace(",", " ").split()]

    @property
    def other_engine(self) -> Program | None:
        return Program(self.mlir_opt, self.mlir_opt_allow) if self.mlir_opt else None

    @property
    def generates_code(self) -> bool:
        return self.measure or self.mlir_opt is not None

    @model_validator(mode="after")
    def _refuse_open_door(self) -> Self:
        if not (self.token or self.public or is_loopback(self.host)):
            raise ValueError(
                f"{self.host} is not a loopback address: set TRANSFORMD_TOKEN, or give --public "
                "to let anyone who reaches it run jobs"
            )
        return self

"""What a job is asked to do. Each field is declared here, and nowhere else.

The JSON schema, the form fields, the client's `TransformRequest` and the flags of `run` and `sweep`
follow from these declarations. Annotations are read at run time, so they are not postponed.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from typing import Any, Literal, NamedTuple

from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT
from transformd.interpreter.executor.verdicts import Shapes
from transformd.interpreter.tuning.knobs import KnobValue
from transformd.ir.core import Limits
from transformd.ir.core.record import record
from transformd.ir.text import PrintOptions


class About(NamedTuple):
    """How callers outside Python see a field. A field without one is not theirs to set."""

    description: str
    flag: str | None = None
    """Of `run` and `sweep`. Its kind follows from the type: a switch, a choice, or repeated."""
    metavar: str | None = None
    in_sweep: bool = True
    """Whether a sweep has the field too, with one value for all of its points."""
    bounds: Mapping[str, int] = {}
    """In pydantic's terms, such as `ge` and `max_length`."""


def _field(default: object, about: About) -> Any:
    """A class as the default is called for each request."""
    if isinstance(default, type):
        factory: Callable[[], object] = default
        return field(default_factory=factory, metadata={"about": about})
    return field(default=default, metadata={"about": about})


_FILE_NAME = About(
    "For locations. It is never opened.", bounds={"min_length": 1, "max_length": 4096}
)


@record
class Request:
    """The fields of `POST /v1/transform` that the engine acts on; docs/api.md describes them."""

    payload: str = field(metadata={"about": About("IR text. It may hold the script too.")})
    script: str | None = _field(None, About("Script text. It needs no wrapping module."))
    libraries: Mapping[str, str] = _field(
        dict, About("More named sequences, by the name of their file.", "--library", "FILE")
    )
    entry_point: str | None = _field(
        DEFAULT_ENTRY_POINT,
        About("The named sequence to run. In JSON, null runs none.", "--entry-point", "NAME"),
    )
    payload_root_tag: str | None = _field(
        None, About("Start at the op with this transform.target_tag.", "--payload-root-tag", "TAG")
    )
    bind_args: Sequence[str] = _field(
        (), About("More arguments: op.name, ^op.name or #1;2.", "--bind-arg", "ARGUMENT")
    )
    passes: Sequence[str] = _field(
        (), About("Run after the script, such as canonicalize.", "--pass", "PASS")
    )
    keep_script: bool = _field(
        False, About("Leave an embedded script in the output.", "--keep-script", in_sweep=False)
    )
    check: Literal["auto", "on", "off"] = _field(
        "auto", About("auto proves each step, on also runs the result, off trusts all.", "--check")
    )
    shapes: Shapes = _field(
        dict,
        About("By function, the sizes of each argument.", "--shapes", "F=4x8,,16"),
    )
    trace: bool = _field(False, About("Tell what each step did.", "--trace", in_sweep=False))
    strict: bool = _field(False, About("Fail on any hint.", "--strict"))
    target: Mapping[str, Any] | str | None = _field(
        None,
        About(
            "The hardware: a JSON object or #dlti text. dlti.query asks it first.",
            "--target",
            "FILE|host",
            in_sweep=False,
        ),
    )
    devices: Sequence[Mapping[str, str | None]] | None = _field(
        None,
        About("The payload's tf.devices, with compute capabilities.", "--device", "NAME[=X.Y]"),
    )
    knobs: Mapping[str, KnobValue] = _field(
        dict, About("Values for the tune ops, by name.", "--knob", "NAME=VALUE", in_sweep=False)
    )
    tilings: bool = _field(False, About("Describe each tiling. trace does so too.", in_sweep=False))
    pin: bool = _field(
        False, About("Give the script with its knobs and queries as constants.", in_sweep=False)
    )
    payload_name: str = _field("payload", _FILE_NAME)
    script_name: str = _field("script", _FILE_NAME)
    first_line: int = _field(
        1, About("Of the payload, in its file.", in_sweep=False, bounds={"ge": 1, "le": 1 << 26})
    )
    printing: PrintOptions = _field(PrintOptions, About("The printing flags.", in_sweep=False))
    print_ir_before: Sequence[str] = _field(
        (), About("Dump the IR before the passes of these names; * for all.", in_sweep=False)
    )
    print_ir_after: Sequence[str] = _field((), About("The same, after them.", in_sweep=False))
    print_ir_when: Literal["always", "change", "failure"] = _field(
        "always", About("What a pass must do to be dumped after.", in_sweep=False)
    )
    print_ir_module_scope: bool = _field(
        False, About("Dump the whole module around a nested pass.", in_sweep=False)
    )
    dump_pipeline: bool = _field(False, About("Dump the passes that will run.", in_sweep=False))
    timing: bool = _field(False, About("Dump the time that each pass took.", in_sweep=False))
    verify_roundtrip: bool = _field(
        False, About("Fail unless the input and the result print and read back.", in_sweep=False)
    )
    limits: Limits = field(default_factory=Limits)
    is_compiled: bool = False
    """The result goes to LLVM as it stands, so the hints on speed cover its linalg ops too."""


def declared() -> list[tuple[Any, About]]:
    """Each `dataclasses.Field` of `Request` that callers outside Python may set."""
    fields = Request.__dataclass_fields__.values()
    return [(each, each.metadata["about"]) for each in fields if each.metadata]

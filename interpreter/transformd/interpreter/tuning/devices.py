"""A request's list of TensorFlow devices, and what `dlti.query` sees of a module's."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from transformd.interpreter.tuning.target import field_location
from transformd.ir.core import I32, Attribute, IntegerAttr, InvalidIR, Operation, StringAttr
from transformd.ir.dialects import builtin, dlti, tf_devices
from transformd.ir.dialects.tf_devices import Capability, Device, DeviceName

_CAPABILITY = re.compile(r"compute capability: (\d{1,9})\.(\d{1,9})", re.ASCII | re.IGNORECASE)
_XLA_TYPES: dict[str | None, str] = {"XLA_CPU": "CPU", "XLA_GPU": "GPU"}


def assign(root: Operation, given: Sequence[Mapping[str, str | None]]) -> None:
    """Lists the devices on the outermost module, and on each inner one that has its own list."""
    devices: dict[DeviceName, Device] = {}
    for index, fields in enumerate(given):
        device = _requested(f"devices.{index}", fields.get("name"), fields.get("description"))
        if devices.setdefault(device.name, device).capability != device.capability:
            raise InvalidIR(
                f"`devices.{index}`: '{device.spelling}' is listed with two compute capabilities",
                field_location("devices"),
            )
    listed = tf_devices.as_attribute(devices.values())
    for op in root.walk():
        if op is root or (isinstance(op, builtin.Module) and tf_devices.KEY in op.attributes):
            op.attributes[tf_devices.KEY] = listed


def _requested(field: str, spelling: str | None, description: str | None) -> Device:
    where = field_location("devices")
    name = DeviceName.parse(spelling) if spelling else None
    if not spelling or name is None:
        message = f"`{field}.name`: '{spelling or ''}' is not a valid device"
        raise InvalidIR(message, where, tf_devices.NAME_FORM)
    if _plain(name).type != "GPU" or "compute capability" not in (description or "").lower():
        return Device(spelling, name)
    if found := _CAPABILITY.search(description or ""):
        return Device(spelling, name, Capability(int(found[1]), int(found[2])))
    message = f"`{field}.description`: the compute capability is malformed"
    raise InvalidIR(message, where, 'write it as in "compute capability: 7.0"')


def _plain(name: DeviceName) -> DeviceName:
    return name._replace(type=_XLA_TYPES.get(name.type, name.type))


def _selector(key: Attribute) -> DeviceName | None:
    if not isinstance(key, StringAttr):
        return None
    return DeviceName.parse(key.value) if key.value[:1] == "/" else DeviceName(type=key.value)


class Inventory:
    """The devices of one module. An XLA device is the plain one of the same number."""

    def __init__(self, listed: Sequence[Device]) -> None:
        self.listed = listed
        self._has_xla = any(device.name.type in _XLA_TYPES for device in listed)
        self.describe = lru_cache(maxsize=64)(self._describe)
        self.capabilities: dict[DeviceName, Capability | None] = {}
        for device in listed:
            name = _plain(device.name)
            known = filter(None, (device.capability, self.capabilities.get(name)))
            self.capabilities[name] = min(known, default=None)

    def mentions_xla(self, key: Attribute) -> bool:
        selector = _selector(key)
        return self._has_xla or (selector is not None and selector.type in _XLA_TYPES)

    def _describe(self, key: Attribute) -> dlti.Map | None:
        """The devices that a type or a name selects. What holds of them all is the least."""
        chosen = [self.capabilities[name] for name in self._selected(key)]
        if not chosen:
            return None
        facts = {"count": len(chosen)}
        if None not in chosen:
            facts |= min(filter(None, chosen))._asdict()
        pairs = sorted(facts.items())
        return dlti.Map(tuple(dlti.Entry(StringAttr(k), IntegerAttr(n, I32)) for k, n in pairs))

    def _selected(self, key: Attribute) -> list[DeviceName]:
        if (selector := _selector(key)) is None:
            return []
        wanted = _plain(selector)
        return [
            name
            for name in self.capabilities
            if wanted.type in (None, name.type) and wanted.may_be(name)
        ]

    def advice(self, keys: Sequence[Attribute]) -> str:
        """For keys that have no answer."""
        selected = self._selected(keys[0])
        if not selected:
            types = dict.fromkeys(name.type for name in self.capabilities if name.type)
            choices = [f'"{each}"' for each in (*types, *(d.spelling for d in self.listed))]
            return f"the keys in 'tf.devices' are: {', '.join(choices) or 'none'}"
        bare = [name for name in selected if self.capabilities[name] is None]
        if bare and keys[1] in [*map(StringAttr, Capability._fields)]:
            spelling = next(each.spelling for each in self.listed if _plain(each.name) == bare[0])
            return f"'tf.devices' gives no compute capability for {spelling}"
        known = '"count"' if bare else '"cc_major", "cc_minor", "count"'
        return f"the keys under [{keys[0]}] in 'tf.devices' are: {known}"


def inventory_of(module: Operation) -> Inventory:
    tf_devices.read(module)  # a script may have written the attribute since it was verified
    return _inventory(module.attributes[tf_devices.KEY])


@lru_cache(maxsize=4)
def _inventory(listed: Attribute) -> Inventory:
    return Inventory(tf_devices.parse(listed))

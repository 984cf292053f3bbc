"""A transform op is found by the module that upstream_ops.txt gives for it."""

from importlib import import_module
from pkgutil import walk_packages

from transformd.interpreter import ops
from transformd.ir.define import registry


def test_each_built_op_has_its_module_listed():
    for module in walk_packages(ops.__path__, f"{ops.__name__}."):
        import_module(module.name)
    own = (name for name, kind in registry.ops.items() if kind.__module__.startswith("transformd."))
    built = {name for name in own if name.startswith("transform.")}
    assert built == {name for name, module in ops.upstream_ops().items() if module}

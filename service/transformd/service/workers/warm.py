"""Importing this loads and exercises the engine. Workers are forks of the process that did."""

from __future__ import annotations

import gc
import json
from importlib import import_module
from pkgutil import walk_packages

import transformd.interpreter
from transformd.interpreter import plugins
from transformd.ir.define import registry
from transformd.ir.text.syntax_parser import parser_for
from transformd.ir.text.syntax_printer import printer_for
from transformd.service import decoding, jobs
from transformd.service.schemas import EXAMPLE, TransformRequest

plugins.load_all()
registry.load_all()
for _module in walk_packages(transformd.interpreter.__path__, "transformd.interpreter."):
    import_module(_module.name)
import_module("transformd.service.delegation.delegated")
import_module("transformd.service.opt_job")
for _kind in registry.all_ops().values():
    parser_for[_kind], printer_for[_kind]
jobs.transform(decoding.decode(json.dumps(EXAMPLE).encode(), TransformRequest), None)
gc.collect()
gc.freeze()

"""The `scan` dialect. Every transformd command imports this file, so it only names the rest."""

from transformd.plugin import Dialect

Dialect(
    "scan",
    ["transformd_scan.ops"],
    rules="transformd_scan.rules",
    models="transformd_scan.models",
    semantics="transformd_scan.semantics",
).register()

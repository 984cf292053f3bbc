"""IR as text, in the custom and the generic form."""

from transformd.ir.text.aliases import PrintOptions
from transformd.ir.text.draft import Argument, Draft, Use, ensure_terminator
from transformd.ir.text.files import parse
from transformd.ir.text.parser import Parser
from transformd.ir.text.printer import Printer, print_ir

__all__ = [
    "Argument",
    "Draft",
    "Parser",
    "PrintOptions",
    "Printer",
    "Use",
    "ensure_terminator",
    "parse",
    "print_ir",
]

"""Results as JUnit XML: a suite for each file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from transformd.service.lit.schemas import LitResponse

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def document(files: Iterable[LitResponse]) -> bytes:
    """A case that could not be run is an error, not a skip: it must not look like a pass."""
    root, totals = Element("testsuites"), Counter[str]()
    for file in files:
        suite, counts = SubElement(root, "testsuite", name=file.name), Counter[str]()
        for title, status, diagnostics in file.results():
            case = SubElement(suite, "testcase", classname=file.name, name=title, file=file.name)
            counts["tests"] += 1
            if status != "ok":
                kind = "failure" if status == "failed" else "error"
                counts[f"{kind}s"] += 1
                fault = SubElement(case, kind, type=status, message=diagnostics[0].message)
                fault.text = "\n".join(each.as_text() for each in diagnostics)
        _count(suite, counts)
        totals += counts
    _count(root, totals)
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _count(element: Element, counts: Counter[str]) -> None:
    element.attrib |= {key: str(counts[key]) for key in ("tests", "failures", "errors")}

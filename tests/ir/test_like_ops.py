"""The verifier checks like ops once, but where each one stands is its own affair."""

from transformd.interpreter import api


def module(value, body=""):
    return f'module attributes {{dlti.dl_spec = #dlti.dl_spec<"x.key" = {value}>}} {{{body}}}\n'


def test_a_layout_that_fits_in_one_place_may_not_fit_in_another():
    report = api.run(api.Request(module(1) + module(2, module(1)), entry_point=None))
    assert report.status == "invalid"
    assert "does not combine with layouts of enclosing ops" in report.diagnostics[0].message

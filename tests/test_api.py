"""Every public name has an example, and is on the API page as it really is."""

import doctest
import inspect
import re

import ipywidgets
import pytest

import cmwidget
from cmwidget import samples
from cmwidget._widget.features import SETTINGS

from .pages import ROOT, text_of

EXPORTED = {name: getattr(cmwidget, name) for name in cmwidget.__all__}
PUBLIC = EXPORTED | {name: getattr(samples, name) for name in samples.__all__}
CLASSES = {
    name: each
    for name, each in EXPORTED.items()
    if inspect.isclass(each) and not issubclass(each, Exception)
}
# For each heading of the page, what it must list.
SECTIONS = {
    name: {own: getattr(kind, own) for own in vars(kind) if not own.startswith("_")}
    for name, kind in CLASSES.items()
} | {
    "Functions and names": {name: each for name, each in EXPORTED.items() if name not in CLASSES},
    "samples": {name: getattr(samples, name) for name in samples.__all__},
    "Traits": dict.fromkeys(SETTINGS),
}
WITH_EXAMPLES = CLASSES | {
    f"{section}.{name}": each
    for section, members in SECTIONS.items()
    for name, each in members.items()
    if inspect.isroutine(each) or isinstance(each, property)
}


def listed_under(heading):
    """The code in the first column of the section's tables."""
    section = text_of(ROOT / "docs/api.md").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = re.findall(r"(?m)^\| (.*?) \|", section)
    return [code for cell in cells for code in re.findall("`(.*?)`", cell)]


def parameters_of(function):
    """As written in the source, without types."""
    written = inspect.signature(inspect.unwrap(function)).parameters
    plain = [
        each.replace(annotation=each.empty)
        for name, each in written.items()
        if name not in ("self", "cls")
    ]
    return str(inspect.Signature(plain)).replace("'", '"')


@pytest.mark.parametrize("heading", SECTIONS)
def test_the_page_has_the_real_names_and_signatures(heading):
    members, listed = SECTIONS[heading], {}
    for code in listed_under(heading):
        name, bracket, rest = code.partition("(")
        if name not in (heading, "a + b"):
            listed[name] = bracket + rest
    assert sorted(listed) == sorted(members)
    for name, parameters in listed.items():
        # The widget may name a method of the model, without saying it all again.
        is_the_models = heading == "ConfusionMatrixWidget" and name in SECTIONS["ConfusionMatrix"]
        if parameters or (inspect.isroutine(members[name]) and not is_the_models):
            assert name + parameters == name + parameters_of(members[name])


def test_the_page_has_the_real_arguments():
    real = parameters_of(cmwidget.ConfusionMatrix.__init__).replace("*, ", "")
    assert f"({', '.join(listed_under('Arguments'))})" == real


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_each_has_an_example_that_needs_only_the_public_names(name):
    text = WITH_EXAMPLES[name].__doc__ or ""
    assert not text.lstrip().startswith(">>>"), "Say what it does first"
    example = doctest.DocTestParser().get_doctest(text, PUBLIC, name, None, 0)
    results = doctest.DocTestRunner().run(example)
    ipywidgets.Widget.close_all()
    assert results.attempted
    assert not results.failed

"""Each worked formula, evaluated as it is written, gives the value that follows it."""

import math
import re

import pytest

from .screen import number

FORMULAS = """(root) => [...root.querySelectorAll(".cmw-all [data-metric]")].map((each) => {
  each.focus();
  return root.querySelector(".cmw-formula").textContent;
})"""
SOURCES = {
    "a rare class": "w = W.from_counts([[999_000, 13], [170, 41]])",
    "nearly perfect": "w = W.from_counts([[99_990, 3], [7, 50_000]])",
    "undefined and absent classes": "w = W(list('aabcc'), list('aabbb'), labels=list('abcd'))",
    "undefined skipped": "w = W(list('aabc'), list('aabb'), zero_division=np.nan)",
    "small weights": "truth, scores = fraud(300); w = W(truth, y_score=scores, sample_weight=scores / 97)",
    "odd prices": "w = W.from_counts([[9000, 1300], [170, 41]], costs={'fp': 0.004, 'fn': 1234.5678, 'tp': -2.125})",
}


def worked(text):
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", text).replace("−", "-")
    if plain.startswith("mean of"):
        plain = plain.replace(">0.999", "1").replace("<0.001", "0")
        values = [float(each) for each in re.findall(r"[\d.]+", plain)]
        return sum(values) / len(values)
    return eval(plain.replace("×", "*").replace("√", "sqrt"), {"sqrt": math.sqrt})


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_a_worked_formula_gives_the_value_shown(lab, source):
    screen = lab.show(source)
    screen.button("All metrics").click()
    formulas = [text.split(" = ") for text in screen.root.evaluate(FORMULAS)]
    defined = [steps for steps in formulas if len(steps) == 4 and steps[3] not in ("–", "∞")]
    assert len(defined) > 30
    for *_, numbers, shown in defined:
        value = number(shown.lstrip("<>"))
        # To the last digit shown. A mean is of rounded values, and "<0.001" is a bound.
        slack = 10.0 ** -len(shown.partition(".")[2]) * (
            1.001 if re.search("mean|<|>", numbers + shown) else 0.501
        )
        assert worked(numbers) == pytest.approx(value, abs=slack), numbers

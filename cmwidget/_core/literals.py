"""Values as Python source code."""

import math
from typing import Any

import numpy as np
import pandas as pd

_IMPORTS = {
    "datetime.": "import datetime",
    "Decimal(": "from decimal import Decimal",
    "pd.": "import pandas as pd",
    "ABSTAINED": "from cmwidget import ABSTAINED",
    "BACKGROUND": "from cmwidget import BACKGROUND",
    "OTHER": "from cmwidget import OTHER",
}


def literal(value: Any) -> str:
    """Source code for a value. `repr` escapes text, so a label can never become code."""
    if isinstance(value, np.number):
        return literal(value.item())
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{literal(key)}: {literal(item)}' for key, item in value.items())}}}"
    if isinstance(value, pd.Interval):
        left, right = literal(value.left), literal(value.right)
        return f"pd.Interval({left}, {right}, {value.closed!r})"
    if isinstance(value, pd.Timestamp):
        return f"pd.Timestamp({value.isoformat()!r})"
    if isinstance(value, pd.Timedelta | pd.Period):
        return f"pd.{value!r}"
    if isinstance(value, pd.DataFrame):
        parts = (value.to_numpy().tolist(), list(value.index), list(value.columns))
        return f"pd.DataFrame({', '.join(map(literal, parts))})"
    return str(value) if hasattr(type(value), "__members__") else repr(value)


def with_imports(code: str) -> str:
    """The code, after the imports that its literals need."""
    lines = [line for used, line in _IMPORTS.items() if used in code]
    return "\n\n".join(filter(None, ["\n".join(lines), code]))

import ast
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
DISTRIBUTIONS = {"IPython": "ipython", "PIL": "pillow", "sklearn": "scikit-learn"}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name.split(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def test_every_imported_package_is_declared_with_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = str([project["dependencies"], project["optional-dependencies"]])
    bounded = set(re.findall(r"([\w-]+)>=", requirements))
    imported = {name for path in ROOT.glob("cmwidget/**/*.py") for name in imported_by(path)}
    packages = {DISTRIBUTIONS.get(name, name) for name in imported - sys.stdlib_module_names}
    assert "numpy" in packages
    assert packages <= bounded

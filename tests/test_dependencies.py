"""Every library that the source imports is declared."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PACKAGES = ("agent_core", "bot", "handlers", "metadata_sync")


def imported_libraries():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [
        each for name, extra in project["optional-dependencies"].items() if name != "dev" for each in extra
    ]
    declared = {canonicalize_name(Requirement(each).name) for each in project["dependencies"] + extras}
    providers = packages_distributions()
    libraries = set(imported_libraries()) - set(PACKAGES) - sys.stdlib_module_names
    assert len(libraries) > 20
    assert {
        name for name in libraries if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))
    } == set()

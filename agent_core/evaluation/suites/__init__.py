"""Reads suites: a team's own, in YAML or CSV, and public benchmarks in their JSON."""

from collections import Counter
from pathlib import Path

from agent_core.common.errors import ConfigError
from agent_core.evaluation.suites import public, team
from agent_core.evaluation.suites.case import Suite


def read_suite(path: Path, databases: Path | None = None) -> Suite:
    """Reads a suite from a file, or from a folder's `dev.json`.

    `databases` is the folder of a benchmark's SQLite files, if they aren't beside it.
    """
    path = path / "dev.json" if path.is_dir() else path
    match path.suffix.lower():
        case ".yaml" | ".yml":
            threads = team.read_yaml(path)
        case ".csv" | ".tsv":
            threads = team.read_csv(path)
        case ".json":
            threads = public.read_json(path, databases)
        case _:
            raise ConfigError(f"{path} isn't a suite. Give a .yaml or .csv file, or a benchmark's .json.")
    suite = Suite(path.stem, tuple(threads))
    if not suite.cases:
        raise ConfigError(f"{path} holds no cases.")
    if repeated := [id for id, uses in Counter(case.id for case in suite.cases).items() if uses > 1]:
        raise ConfigError(f"{path}: two cases are both `{repeated[0]}`. Give each an `id` of its own.")
    return suite

"""What a data team writes down in its knowledge folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from agent_core.errors import ConfigError
from agent_core.section import Names, Section
from agent_core.yaml_file import YamlFile

Aggregation = Literal["sum", "count", "count_distinct", "average", "min", "max"]


class Metric(Section):
    """An aggregate of one table, or the ratio of two other metrics."""

    table: str = ""
    agg: Aggregation | None = None
    of: str = ""
    time: str = ""
    """A column of the table, or `table.column` of one that it joins to."""
    filter: str = ""
    numerator: str = ""
    denominator: str = ""
    description: str = ""
    synonyms: Names = []

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        aggregate = self.table and self.agg and (self.of or self.agg == "count")
        if bool(aggregate) == bool(self.numerator and self.denominator):
            raise ValueError("give `table`, `agg` and `of`, or else `numerator` and `denominator`")
        return self


class Dimension(Section):
    column: str
    description: str = ""
    synonyms: Names = []


class VerifiedQuery(Section):
    question: str
    sql: str


class KnowledgeFile(Section):
    joins: Names = []
    metrics: dict[str, Metric] = {}
    dimensions: dict[str, Dimension] = {}
    terms: dict[str, str] = {}
    verified: list[VerifiedQuery] = []


@dataclass
class TeamKnowledge:
    joins: list[str] = field(default_factory=list)
    metrics: dict[str, Metric] = field(default_factory=dict)
    dimensions: dict[str, Dimension] = field(default_factory=dict)
    terms: dict[str, str] = field(default_factory=dict)
    verified: list[VerifiedQuery] = field(default_factory=list)
    origins: dict[tuple[str, str], str] = field(default_factory=dict)
    """The `file:line` of each entry, by its section and its name, question or join."""


def read_folder(folder: Path | None) -> TeamKnowledge:
    team = TeamKnowledge()
    if folder and not folder.is_dir():
        raise ConfigError(f"The knowledge folder {folder} doesn't exist.")
    for path in sorted(folder.rglob("*.y*ml")) if folder else ():
        file = YamlFile.read(path)
        written = file.parse(KnowledgeFile)
        for section in ("metrics", "dimensions", "terms"):
            for name, entry in getattr(written, section).items():
                if earlier := team.origins.get((section, name)):
                    raise ConfigError(
                        f"{file.where([section, name])}: `{name}` is already defined at {earlier}"
                    )
                getattr(team, section)[name] = entry
                team.origins[section, name] = file.where([section, name])
        for number, query in enumerate(written.verified):
            team.origins["verified", query.question] = file.where(["verified", number])
        team.joins += written.joins
        team.verified += written.verified
    return team

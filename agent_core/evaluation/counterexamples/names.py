"""Finds the name columns that the gold query assumes are unique.

Generating duplicates in them would expose a flaw in the gold, not in the candidate.
"""

from collections.abc import Iterator, Mapping

from sqlglot import exp

from agent_core.common.text import name_words
from agent_core.evaluation.counterexamples.boundaries import ColumnKey, column_key_of
from agent_core.evaluation.counterexamples.samples import Sample
from agent_core.evaluation.lineage import Lineage, Origin


def identifying_names(gold: Lineage, samples: Mapping[str, Sample]) -> set[ColumnKey]:
    """Returns the name columns that the gold filters or groups by, and that the sample never repeats."""
    origins = (origin for node in _identifiers(gold.tree) if (origin := gold.origin(node)))
    return {
        column_key_of(origin)
        for origin in origins
        if _is_name(origin)
        and (values := samples.get(origin.table.key, {}).get(origin.column.lower()))
        and len(set(map(str, values))) == len(values)
    }


def _identifiers(tree: exp.Expr) -> Iterator[exp.Expr]:
    for node in tree.walk():
        if isinstance(node, exp.EQ | exp.In):
            yield node.this
        elif isinstance(node, exp.Group) and len(node.expressions) == 1:
            yield node.expressions[0]
        elif isinstance(node, exp.Intersect | exp.Except) and len(node.selects) == 1:
            yield node.selects[0]


def _is_name(origin: Origin) -> bool:
    """Returns whether the column is `name`, `title`, or named for its table, like `breeds.breed_name`."""
    own = {word.removesuffix("s") for word in name_words(origin.table.name)}
    return {word.removesuffix("s") for word in name_words(origin.column)} <= own | {"name", "title"}

"""The names that the gold takes to identify a row. Namesakes there would fault the gold, not the candidate."""

from collections.abc import Iterator, Mapping

from sqlglot import exp

from agent_core.common.text import name_words
from agent_core.evaluation.counterexamples.boundaries import Place, place_of
from agent_core.evaluation.counterexamples.samples import Sample
from agent_core.evaluation.lineage import Lineage, Origin


def identifying_names(gold: Lineage, samples: Mapping[str, Sample]) -> set[Place]:
    """Name columns that the gold picks or groups rows by, and that the real rows never repeat."""
    origins = (origin for node in _identifiers(gold.tree) if (origin := gold.origin(node)))
    return {
        place_of(origin)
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
    """`name`, `title`, or the table's own word, as in `airlines.airline` and `breeds.breed_name`."""
    own = {word.removesuffix("s") for word in name_words(origin.table.name)}
    return {word.removesuffix("s") for word in name_words(origin.column)} <= own | {"name", "title"}

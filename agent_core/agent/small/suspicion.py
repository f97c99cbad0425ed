"""Signs that a small model's query answers some other question. It can't be asked to check, so these decide."""

import re
from collections.abc import Iterator, Sequence

from sqlglot import exp

from agent_core.knowledge.values.index import folded
from agent_core.knowledge.view import ValueMatch

_NEGATION = r"\b(not|no|never|without|except|excluding|\w+n['’]t|(do|did|has|have)nt)\b"
# Words of a question, and SQL of which a query for it needs some.
_NEEDS = {
    _NEGATION: r"\b(NOT|EXCEPT|NULL)\b|<|>=|!=|= 0|= 'F",
    r"\b(most|fewest|least|top|(?!west|rest|test|best)\w{2,}est)\b(?<!at least)(?<!at most)": r"\b(ORDER BY|MAX|MIN)\b",
    r"\b(how many|count)\b": r"\b(COUNT|SUM)\(",
    r"\b(average|mean)\b": r"\bAVG\(|/",
    r"\bboth\b": r"\b(INTERSECT|HAVING|EXISTS)\b|\bIN \(SELECT",
    r"\b(more|less|fewer|greater|older|younger|larger|higher|lower) than\b|\b(above|below)\b": r"[<>]|BETWEEN",
    r"\b(sorted|ordered|sort|in \w+ order)\b": r"\bORDER BY\b",
}
_NUMBER = re.compile(r"(?<![\w#.])\d+(?:\.\d+)?(?![\w.]*\w)")


def suspicions(tree: exp.Expr, question: str, known: str, mentioned: Sequence[ValueMatch]) -> Iterator[str]:
    """`known` is everything that a value in the SQL may have come from."""
    sql = tree.sql()
    for words, needed in _NEEDS.items():
        if (said := re.search(words, question, re.IGNORECASE)) and not re.search(needed, sql, re.IGNORECASE):
            yield f"Nothing in the query stands for “{said[0]}”."
    for number in _NUMBER.findall(re.sub(r",|\ball \d+", "", question)):
        if number not in sql and number != "1":
            yield f"The query leaves out {number}."
    for written in dict.fromkeys(
        match.written for match in mentioned if match.exact and not match.written.islower()
    ):
        if not any(folded(match.value) in folded(sql) for match in mentioned if match.written == written):
            yield f"The query leaves out “{written}”."
    for literal in invented(tree, known):
        yield f"The question doesn't mention {literal.name}."


def invented(tree: exp.Expr, known: str) -> list[exp.Literal]:
    """The values in filters that nobody asked for."""
    return [
        literal
        for literal in tree.find_all(exp.Literal)
        if isinstance(literal.parent, exp.Predicate)
        and len(folded(literal.name)) > 1
        and folded(re.sub(r"-\d\d(-\d\d.*)?$", "", literal.name)) not in folded(known)
    ]

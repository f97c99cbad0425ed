"""Signs that a small model's query answers some other question. It can't be asked to check, so these decide."""

import re
from collections.abc import Iterator

from sqlglot import exp

from agent_core.backends.local.counting import is_out_of_reach
from agent_core.backends.local.grouping import names_of
from agent_core.backends.local.rename import unused_columns
from agent_core.backends.local.request import Request
from agent_core.knowledge.values.index import folded
from agent_core.language.words import keywords

_NEGATION = r"\b(not|no|never|without|except|excluding|\w+n['’]t|(do|did|has|have)nt)\b"
_NO_MATCH = " Those with no match are found with NOT IN (SELECT …)."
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
_ABSENCE = re.compile(
    rf"{_NEGATION}|\b(none|nothing|nobody|neither|but|only|other|zero|new|first|yet|lack\w*|missing|stopped|lost"
    r"|churn\w*|inactive|un\w+ed|unsold|unpaid)\b|[不没未无除]",
    re.IGNORECASE,
)
_ANTI_JOIN = re.compile(r"\bNOT (EXISTS|\S+ IN \(SELECT)\b|\bEXCEPT\b")
_PERIOD_BOUND = re.compile(r"(>=|<) (CAST\()?'\d{4}-\d\d-01'")
_WIDENS = re.compile(r"\b(all|any|every\w*|overall|instead|without|other)\b", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w#.])\d+(?:\.\d+)?(?![\w.]*\w)")


def suspicions(tree: exp.Expr, request: Request, prompted: str) -> list[str]:
    """`prompted` is the question with its hints and examples."""
    run, view = request.run, request.run.context.view
    earlier = (f"{turn.question} {turn.sql} {turn.first_rows}" for turn in run.context.turns)
    known = " ".join([view.guidance.stable, run.context.trusted_queries.metrics.describe(), *earlier])
    unasked = [
        *(literal.name for literal in _invented(tree, f"{prompted} {known}")),
        *_unasked_flags(tree, f"{request.text} {known}"),
    ]
    return [
        *_unmet(tree, request),
        *(f"The query leaves out {each}." for each in _left_out(tree, request)),
        *(f"The question doesn't mention {each}." for each in unasked),
    ]


def _unmet(tree: exp.Expr, request: Request) -> Iterator[str]:
    sql = _PERIOD_BOUND.sub("", tree.sql())
    for words, needed in _NEEDS.items():
        if (said := re.search(words, request.text, re.IGNORECASE)) and not re.search(
            needed, sql, re.IGNORECASE
        ):
            yield f"Nothing in the query stands for “{said[0]}”." + _NO_MATCH * (words == _NEGATION)
    if _ANTI_JOIN.search(sql) and not (request.run.context.turns or _ABSENCE.search(request.text)):
        yield "The question asks for those that have a match, not those with none."
    if (
        (wanted := request.counted)
        and tree.find(exp.Count)
        and is_out_of_reach(wanted, tree, request.run.context.view)
    ):
        yield f"The query doesn't read {wanted.name}, so it can't count its rows."
    if request.grain and not tree.find(exp.Group):
        yield f"The query doesn't group by {request.grain}."
    if (table := request.grouped_by) and tree.find(exp.AggFunc) and not tree.find(exp.Group, exp.Where):
        yield f"The query doesn't group by {table.name}.{(names_of(table) or [table.columns[0].name])[0]}."


def _left_out(tree: exp.Expr, request: Request) -> Iterator[str]:
    sql, mentioned = tree.sql(), request.values
    for number in _NUMBER.findall(re.sub(r",|\ball \d+", "", request.text)):
        if number not in sql and number != "1":
            yield number
    for written in dict.fromkeys(
        match.written for match in mentioned if match.exact and not match.written.islower()
    ):
        if not any(folded(match.value) in folded(sql) for match in mentioned if match.written == written):
            yield f"“{written}”"
    if request.builds_on and not request.values and not _WIDENS.search(request.text):
        filters = re.findall(r"\w+ = '[^\d'][^']*'", request.builds_on.sql or "")
        kept = {
            column.name.lower() for column in tree.find_all(exp.Column) if column.find_ancestor(exp.Where)
        }
        yield from (
            f"the last one's {each}" for each in filters if each.partition(" ")[0].lower() not in kept
        )
    if not (isinstance(tree, exp.Query) and tree.is_star):
        yield from (
            column.name for _, column in unused_columns(tree, request.run.context.view, request.stems)
        )


def _invented(tree: exp.Expr, known: str) -> list[exp.Literal]:
    """The values in filters that nobody asked for."""
    return [
        literal
        for literal in tree.find_all(exp.Literal)
        if isinstance(literal.parent, exp.Predicate)
        and len(folded(literal.name)) > 1
        and folded(re.sub(r"-\d\d(-\d\d.*)?$", "", literal.name)) not in folded(known)
    ]


def _unasked_flags(tree: exp.Expr, said: str) -> Iterator[str]:
    """Columns tested for a one-letter code that stands for no word, as F does for “female”."""
    words = set(keywords(said))
    for test in tree.find_all(exp.EQ):
        code, name = test.expression, test.this.name
        is_letter = code.is_string and len(code.name) == 1 and code.name.isalpha()
        is_meant = words & set(keywords(name)) or any(word.startswith(code.name.lower()) for word in words)
        if is_letter and not is_meant and not re.search("sex|gender", name, re.IGNORECASE):
            yield name

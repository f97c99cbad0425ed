"""Gives a filter the words that a person would use for it, as in “completed orders with no refund”."""

import re
from dataclasses import dataclass

from sqlglot import exp

from agent_core.language.words import STOP_WORDS, stems
from agent_core.present.meaning.names import is_id
from agent_core.present.messages import Messages, is_plural
from agent_core.present.outline.expressions import (
    AGGREGATES,
    event_of,
    name_in_words,
    singular,
    unwrap,
    words,
)
from agent_core.present.outline.tree import definition, stored

_STATES = frozenset(("status", "state", "stage", "type", "outcome"))
_GRADES = frozenset(("priority", "severity"))
_FLAGS = frozenset(("yes", "no", "true", "false"))
_LONG_NUMBER = re.compile(r"(?<= )[1-9]\d{4,}(?=$| )")
_SMALL_WORDS = STOP_WORDS - {"return", "list", "show", "no"}
_LAYER = re.compile(r"^(fct|fact|dim|stg|tbl|raw) ")


@dataclass(frozen=True)
class Phrase:
    """The defaults are those of a filter that has no such words."""

    before: str = ""
    """What goes before the things that it keeps, as `completed` does."""
    after: str = ""
    """What goes after them, as `with no refund` does."""
    cues: tuple[str, ...] = ()
    """A text that has all of these states the filter."""
    is_negated: bool = False

    def __bool__(self) -> bool:
        return bool(self.before or self.after)


def things_of(test: exp.Expr, say: Messages) -> str:
    """Returns what the rows that a test keeps are, such as `orders`. Empty if they aren't a table's."""
    if test.find(exp.AggFunc) or any(
        definition(each).find(exp.AggFunc) for each in test.find_all(exp.Column)
    ):
        return say("those")
    found = stored(column) if (column := test.find(exp.Column)) else None
    return say.plural(_LAYER.sub("", name_in_words(found[0].name))) if found else ""


def is_kind(subject: str) -> bool:
    """Returns whether the column's values describe its rows, as those of `status` do, and name nothing."""
    return subject.rpartition(" ")[2] in {*_STATES, *_GRADES, "reason"}


def is_noun(text: str) -> bool:
    """Returns False for a name that starts or ends with a small word, as `ordered on` and `is official` do."""
    return not _SMALL_WORDS & {text.partition(" ")[0], text.rpartition(" ")[2]}


def is_wordy(value: str) -> bool:
    """Returns whether a value says something alone, which `T`, `yes` and `7` don't."""
    return (len(value) > 1 or not value.isascii()) and value.lower() not in _FLAGS and not value.isdecimal()


def of_values(
    subject: str, values: tuple[str, ...], things: str, say: Messages, *, is_negated: bool
) -> Phrase:
    """Words a test that keeps some values of a column, or all but those."""
    are_words = all(is_wordy(each) and re.fullmatch(r"[A-Za-z_ -]+", each) for each in values)
    is_state = subject.rpartition(" ")[2] in _STATES
    is_adjective = is_state or subject.rpartition(" ")[2] in _GRADES
    is_quality = not is_negated and all(map(str.islower, values)) and " " not in subject
    if not are_words or not (is_adjective or is_quality):
        relation = "is_not" if is_negated else "is"
        return _whose(
            say(relation, subject=subject, value=say.join(values, "or")), subject, values, say, is_negated
        )
    spelled = [each if len(each) <= 3 and each.isupper() else each.lower() for each in values]
    kind = [] if is_state else [each for each in subject.split() if stems(each)[0] not in stems(things)]
    quality = " ".join([say.join([each.replace("_", "-") for each in spelled], "or"), *kind])
    return _quality(quality, values, say, is_negated)


def of_flag(column: exp.Expr, say: Messages, *, is_negated: bool) -> Phrase:
    """Words a test of a column that is true or false."""
    verb, _, rest = (name := words(column, say)).partition(" ")
    if verb == "has" and rest:
        return Phrase(
            "", say("phrase.without" if is_negated else "phrase.with", text=rest), (rest,), is_negated
        )
    quality = rest if verb == "is" and rest else name
    return _quality(quality, (quality,), say, is_negated)


def of_blank(column: exp.Expr, say: Messages, *, is_filled: bool) -> Phrase:
    """Words a test that a column is empty, or that it isn't."""
    if event := event_of(column.name):
        return _quality(event, (event,), say, not is_filled)
    noun = words(column, say).removesuffix(" id")
    return Phrase(after=say("phrase.with_any" if is_filled else "phrase.without", text=noun))


def of_bound(test: exp.Expr, relation: str, text: str, say: Messages) -> Phrase:
    """Words any other test of a column or an aggregate against literals. `text` is the test as a clause."""
    operands = [each for each in test.iter_expressions() if each is not test.this]
    defined, subject = unwrap(definition(test.this)), words(test.this, say)
    if not all(isinstance(each, exp.Literal) for each in operands):
        return Phrase()
    cues = tuple(each.name for each in operands)
    if not is_id(subject):
        text = _LONG_NUMBER.sub(lambda found: f"{int(found[0]):,}", text)
    counted = words(defined, say).removeprefix(say("count", of=""))
    if isinstance(defined, exp.Count) and relation in ("over", "at_least") and counted != words(defined, say):
        outputs = test.parent_select.selects if test.parent_select else []
        aliases = [name_in_words(each.alias) for each in outputs if each.unalias() == defined]
        things = next(filter(is_plural, aliases), counted)
        things = singular(things) if cues[0] == "1" else things
        return Phrase(after=say(f"phrase.{relation}", count=cues[0], things=things), cues=cues)
    return _whose(text, subject, cues, say) if isinstance(defined, (exp.Column, *AGGREGATES)) else Phrase()


def _quality(quality: str, cues: tuple[str, ...], say: Messages, is_negated: bool) -> Phrase:
    if is_negated:
        return Phrase("", say("phrase.not", text=quality), cues, True)
    return Phrase(quality, "", cues)


def _whose(text: str, subject: str, cues: tuple[str, ...], say: Messages, is_negated: bool = False) -> Phrase:
    if not is_noun(subject):
        return Phrase()
    return Phrase("", say("phrase.whose", text=text), cues, is_negated)

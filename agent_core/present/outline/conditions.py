"""Reads a query's filters, and puts each in words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import tzinfo

from sqlglot import exp

from agent_core.common.text import clip
from agent_core.language.period_wordings import DAY, Period
from agent_core.present.messages import Messages
from agent_core.present.messages.dates import period_name
from agent_core.present.outline.expressions import column_noun, event_of, name_in_words, plain_words, words
from agent_core.present.outline.ordering import top_ranks
from agent_core.present.outline.own_columns import is_only_one_of_its_kind, is_own_date
from agent_core.present.outline.periods import PeriodFilter, date_unit, find_period_filters, literal_day
from agent_core.present.outline.relative_dates import relative_date, time_back
from agent_core.present.outline.tree import definition, links_tables, source_name
from agent_core.sql.predicates import conjuncts

_RELATIONS: dict[type, str] = {
    exp.EQ: "is",
    exp.NEQ: "is_not",
    exp.GT: "over",
    exp.GTE: "at_least",
    exp.LT: "under",
    exp.LTE: "at_most",
}
_DATE_RELATIONS = {"over": "after", "at_least": "from", "under": "before", "at_most": "up_to"}
_PATTERNS = {("%", "%"): "contains", ("", "%"): "starts_with", ("%", ""): "ends_with"}
_MATCHES = {"SEMI": "match", "ANTI": "no_match"}


@dataclass(frozen=True)
class Condition:
    """One filter of a query."""

    text: str
    is_plain: bool = False
    """The text holds no SQL, so a sentence can quote it."""
    subject: str = ""
    """What it tests, if it has `values` or a `period`."""
    values: tuple[str, ...] = ()
    """The names that it keeps, as for `country IN ('France', 'Spain')`."""
    period: Period | None = None
    is_implied: bool = False
    """Its subject goes without saying: the rows' own date, or their only column of that kind."""
    brief: str = ""
    """The few words that a person would use, such as `not cancelled`, where there are some."""
    is_redundant: bool = False
    """It only drops the rows that have no date, from a result that is by that date."""

    def in_prose(self, say: Messages, *, is_alone: bool = False) -> str:
        """Returns the text, with a period as people write it. An OR that `is_alone` needs no brackets."""
        if not self.period:
            return self.text[1:-1] if is_alone and re.fullmatch(r"\([^()]*\)", self.text) else self.text
        return say("within", subject=self.subject, value=period_name(self.period, say, in_sentence=True))


@dataclass(frozen=True)
class ConditionReader:
    say: Messages
    zone: tzinfo

    def of_select(self, select: exp.Expr) -> list[Condition]:
        """Returns the filters of one SELECT, without the equalities that join its tables."""
        clauses = [select.args.get(key) for key in ("where", "having", "qualify")]
        tests = [test for clause in clauses if clause for test in conjuncts(clause.this)]
        joins = select.args.get("joins", ())
        joined = [
            (join, test)
            for join in joins
            for test in conjuncts(join.args.get("on"))
            if not links_tables(test) and not (isinstance(test, exp.EQ) and _spans_sources(test))
        ]
        # Where every join has its ON, an equality in the WHERE is a filter.
        may_link = select.parent_select or not all(
            join.args.get("on") or join.args.get("using") for join in joins
        )
        tests = [test for test in tests if not (may_link and links_tables(test)) and test != exp.true()]
        tests = [test for test in tests if not top_ranks(test)]  # those are limits
        tests += [test for join, test in joined if _filters_the_figures(join)]
        outer = [
            self.say("joined_if", table=source_name(join.this) or join.this.alias, condition=each.text)
            for join in joins
            if not _filters_the_figures(join)
            for each in self.of_tests([test for own, test in joined if own is join])
        ]
        return [
            *self.of_tests(tests),
            *map(Condition, outer),
            *(
                Condition(self.say(_MATCHES[join.kind], tables=source_name(join.this)), is_plain=True)
                for join in joins
                if join.kind in _MATCHES
            ),
        ]

    def of_aggregates(self, tree: exp.Expr) -> Iterator[list[Condition]]:
        """Yields the filters that each apply to one aggregate alone."""
        for node in tree.find_all(exp.Filter, exp.If, exp.CountIf):
            if isinstance(node, exp.Filter):
                yield self.of_tests(conjuncts(node.expression))
            elif isinstance(node, exp.CountIf) or node.find_ancestor(exp.AggFunc):
                subject = node.parent.this if isinstance(node.parent, exp.Case) else None
                yield self.of_tests(conjuncts(subject.eq(node.this) if subject else node.this))

    def of_tests(self, tests: list[exp.Expr]) -> list[Condition]:
        """Describes conditions that apply together. The bounds of a period become one."""
        periods = {
            id(test): condition
            for each in find_period_filters(tests, self.zone)
            for condition in [self._period(each)]
            for test in each.tests
        }
        return list(dict.fromkeys(periods.get(id(test)) or self._condition(test) for test in tests))

    def _period(self, found: PeriodFilter) -> Condition:
        subject, start, end = words(found.column, self.say), found.period.start, found.period.end
        if start and end:
            days = (
                start if end - start == DAY else self.say("period.short_range", first=start, last=end - DAY)
            )
            text = self.say("is", subject=subject, value=days)
        else:
            text = self.say("from" if start else "before", subject=subject, value=start or end)
        event, name = event_of(found.column.name), period_name(found.period, self.say, in_sentence=True)
        brief = self.say("brief.done_in", event=event, period=name) if event else ""
        return Condition(text, True, subject, (), found.period, is_own_date(found.column), brief)

    def _condition(self, test: exp.Expr) -> Condition:
        test = test.unnest()
        if isinstance(test, exp.Or | exp.And):
            parts = [self._condition(each) for each in test.flatten()]
            if isinstance(test, exp.Or) and all(e.values and e.subject == parts[0].subject for e in parts):
                values = tuple(value for each in parts for value in each.values)
                text = self.say("is", subject=parts[0].subject, value=self.say.join(values, "or"))
                return replace(parts[0], text=clip(text, 160), values=values)
            text = self.say.link(
                "either" if isinstance(test, exp.Or) else "both", [each.text for each in parts]
            )
            return Condition(clip(f"({text})", 160), all(each.is_plain for each in parts))
        inner = test.this.unnest() if isinstance(test, exp.Not) else test
        is_negated = (inner is not test) != bool(inner.args.get("negate"))
        if isinstance(inner, exp.In | exp.Exists) and inner.find(exp.Table):
            return self._match(inner, is_negated)
        condition = self._comparison(inner, is_negated) or Condition(words(test, self.say))
        return replace(condition, text=clip(condition.text, 160))

    def _match(self, test: exp.Expr, is_negated: bool) -> Condition:
        tables = ", ".join(dict.fromkeys(map(source_name, test.find_all(exp.Table))))
        text = self.say("no_match" if is_negated else "match", tables=tables)
        own = [each for select in test.find_all(exp.Select) for each in self.of_select(select)]
        is_simple = not test.find(exp.Limit, exp.Join, exp.SetOperation, exp.AggFunc)
        if not own:
            return Condition(text, is_simple)
        text = clip(self.say("aside", text=text, aside=self.say.link("both", [e.text for e in own])), 160)
        if not (is_simple and len(own) == 1 and own[0].period and own[0].is_implied):
            return Condition(text)
        when = self.say("scope.when", period=period_name(own[0].period, self.say, in_sentence=True))
        key = "brief.no_match" if is_negated else "brief.match"
        return Condition(
            text, True, brief=self.say(key, tables=name_in_words(tables), when=when.rstrip("，"))
        )

    def _comparison(self, test: exp.Expr, is_negated: bool) -> Condition | None:
        say, relation = self.say, "is_not" if is_negated else "is"
        if isinstance(test, exp.Column):
            return Condition(say(relation, subject=words(test, say), value="true"), is_plain=True)
        if isinstance(test, exp.Between):
            operands = [test.args["low"], test.args["high"]]
            value = say("period.short_range", first=words(operands[0], say), last=words(operands[1], say))
        elif isinstance(test, exp.Is) or (isinstance(test, exp.In) and test.expressions):
            operands = test.expressions or [test.expression]
            value = say.join([words(each, say) for each in operands], "or")
        elif isinstance(test, exp.Like | exp.ILike) and not is_negated:
            operands, value = [test.expression], words(test.expression, say)
            pattern = re.fullmatch(r"(%?)([^%_]+)(%?)", value)
            relation = _PATTERNS.get((pattern[1], pattern[3]), "like") if pattern else "like"
            value = f"“{pattern[2]}”" if pattern and relation != "like" else value
        elif type(test) in _RELATIONS and not is_negated:
            operands, value, relation = [test.expression], words(test.expression, say), _RELATIONS[type(test)]
            is_date = not value.isdecimal() and literal_day(test.expression, self.zone)
            if is_date or relative_date(test.expression, say):
                relation = _DATE_RELATIONS.get(relation, relation)
        else:
            return None
        subject = test.this
        if isinstance(subject, exp.Lower | exp.Upper | exp.Trim):
            subject = subject.this
        is_plain = all(plain_words(each, say) for each in (subject, *operands))
        is_in_a_join = isinstance(test.find_ancestor(exp.Join, exp.Select), exp.Join)
        is_plain = is_plain and not (is_in_a_join and _spans_sources(test))
        is_plain = is_plain and not definition(subject).find(exp.Window)
        condition = Condition(say(relation, subject=words(subject, say), value=value), is_plain)
        names = tuple(each.name for each in operands if each.is_string and each.name)
        if is_plain and relation == "is" and test.key in ("eq", "in") and len(names) == len(operands):
            noun = column_noun(subject) if isinstance(subject, exp.Column) else words(subject, say)
            return replace(condition, subject=noun, values=names, is_implied=is_only_one_of_its_kind(subject))
        return self._with_brief(condition, test, is_negated) if isinstance(subject, exp.Column) else condition

    def _with_brief(self, condition: Condition, test: exp.Expr, is_negated: bool) -> Condition:
        """Adds the brief form of a test on a date: that it is empty, filled or recent."""
        column = test.this
        if (
            isinstance(test, exp.Is)
            and isinstance(test.expression, exp.Null)
            and (event := event_of(column.name))
        ):
            brief = self.say("brief.done" if is_negated else "brief.not_yet", event=event)
            return replace(condition, brief=brief, is_redundant=is_negated and _is_grouped_by(column))
        length = time_back(test.expression, self.say) if isinstance(test, exp.GT | exp.GTE) else ""
        if length and is_own_date(column):
            return replace(condition, brief=self.say("brief.recent", length=length), is_implied=True)
        return condition


def _spans_sources(test: exp.Expr) -> bool:
    return len({(each.table, id(each.meta.get("source"))) for each in test.find_all(exp.Column)}) > 1


def _is_grouped_by(column: exp.Column) -> bool:
    select = column.parent_select
    if not select or not select.args.get("group"):
        return False
    return any(date_unit(each.unalias())[0] == column for each in select.selects)


def _filters_the_figures(join: exp.Join) -> bool:
    """Whether the join's conditions act as filters. A LEFT JOIN's do if all that is aggregated is from its table."""
    if not join.side:
        return True
    outputs = join.parent_select.selects if join.side == "LEFT" and join.parent_select else []
    aggregated = [[*node.find_all(exp.Column)] for each in outputs for node in each.find_all(exp.AggFunc)]
    return bool(aggregated) and all(
        columns and all(each.meta.get("source") is join.this.meta for each in columns)
        for columns in aggregated
    )

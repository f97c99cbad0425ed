"""Finds where a reply names a result's labels, a period or a number, and masks them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from agent_core.checks.sentence import cues
from agent_core.checks.sentence.dates import NamedPeriod, named_periods
from agent_core.checks.sentence.evidence import Evidence, Grid
from agent_core.checks.sentence.numbers import Number, find_numbers
from agent_core.common.text import CJK, name_words
from agent_core.language.calendar import WEEKDAYS
from agent_core.language.chinese import words_with_senses
from agent_core.language.words import STOP_WORDS, unaccented

_EVERYDAY = (cues.REST, cues.NONE, cues.TOTAL, cues.RISE, cues.FALL, cues.HIGHEST, cues.LOWEST, cues.AVERAGE)
_PROPER = re.compile(r"[A-Z][A-Za-z']{2,}|[A-Z]{2}")
_WEEKDAYS = (*map(str.title, WEEKDAYS), *(f"周{day}" for day in "一二三四五六日"))
_BAND = re.compile(r"(\d{1,3})(?:\+| ?[-–] ?(\d{1,3}))")
_LIST_MARK = re.compile(r"(?m)^\s*\d\d?[.)] |\b\d\d?(:\d\d| ?[ap]m)\b")


@dataclass(frozen=True)
class NamedLabel:
    """A place in a text that names a label of some result."""

    start: int
    end: int
    text: str
    labels: frozenset[str]


Key = NamedLabel | NamedPeriod


@dataclass(frozen=True)
class Mentions:
    text: str
    masked: str
    """The text with each label as a run of §, each period of ¶ and each number of #."""
    keys: list[Key]
    numbers: list[Number]
    is_foreign: bool
    """It is neither English nor Chinese, so its words can't be read."""

    @property
    def is_english(self) -> bool:
        return not self.is_foreign and not CJK.search(self.masked)


def find_mentions(text: str, evidence: Evidence) -> Mentions:
    text = _fold(text)
    masked = _LIST_MARK.sub(lambda match: " " * len(match[0]), re.sub("[§¶*]", " ", text))
    keys: list[Key] = []
    found: list[Key] = [*_labels(text, evidence), *_periods(text, evidence), *_weekdays(text, evidence)]
    for key in sorted(found, key=lambda key: key.start - key.end):
        if not re.search("[§¶]", masked[key.start : key.end]):
            keys.append(key)
            masked = _mask(masked, key, "§" if isinstance(key, NamedLabel) else "¶")
    is_foreign = len(cues.FOREIGN.findall(masked)) > len(cues.ENGLISH.findall(masked))
    if is_foreign:  # a day of the month, as in “31 de marzo de 2025”
        masked = re.sub(r"\b\d\d?(?=\.? (de )?\w+ (de )?¶)", lambda match: " " * len(match[0]), masked)
    ranks = [match.span() for match in cues.RANK.finditer(masked)]
    numbers = [
        number
        for number in find_numbers(masked, any_notation=is_foreign)
        if not any(start < number.end <= end for start, end in ranks)
    ]
    for number in numbers:
        masked = _mask(masked, number, "#")
    return Mentions(text, masked, sorted(keys, key=lambda key: key.start), numbers, is_foreign)


def _mask(text: str, item: Key | Number, mark: str) -> str:
    return text[: item.start] + mark * (item.end - item.start) + text[item.end :]


def _fold(text: str) -> str:
    """Removes Latin accents and curly apostrophes, keeping each character in its place."""
    if text.isascii():
        return text
    return "".join(unaccented(each)[0] if "À" <= each <= "ɏ" else each for each in text).replace("’", "'")


def _periods(text: str, evidence: Evidence) -> Iterator[NamedPeriod]:
    """Yields the periods named. Four digits are a year unless some cell holds them."""
    for period in named_periods(text, evidence.today, evidence.calendar):
        is_cell = period.text.isdecimal() and any(
            cell.value == int(period.text) for grid in evidence.grids for cell in grid.cells
        )
        if not is_cell or re.search(r"\b(in|for|since|during) $", text[: period.start], re.IGNORECASE):
            yield period


def _weekdays(text: str, evidence: Evidence) -> Iterator[NamedPeriod]:
    """Yields each day of the week that only one row falls on, unless its date follows."""
    for match in re.finditer(rf"({'|'.join(_WEEKDAYS)})(?!s|,? \(?(\w+ )?\d\d?\b(?![,.]\d|%))", text):
        weekday = _WEEKDAYS.index(match[0]) % 7
        days = {
            span
            for grid in evidence.grids
            for span in grid.periods
            if span.days == 1 and span.start.weekday() == weekday
        }
        if len(days) == 1:
            yield NamedPeriod(*match.span(), match[0], days.pop())


def _labels(text: str, evidence: Evidence) -> Iterator[NamedLabel]:
    lower = text.lower()
    places: dict[tuple[int, int], set[str]] = defaultdict(set)
    for grid in evidence.grids:
        for column, labels in grid.labels.items():
            patterns = [
                (pattern, label)
                for label in labels
                for pattern in _patterns(_fold(label).strip(), grid, column, lower)
            ]
            others = _short_names(labels, text) | _translations(text, labels)
            patterns += [(_whole(re.escape(word)), label) for word, label in others.items()]
            for pattern, label in patterns:
                for match in re.finditer(pattern, text):
                    places[match.span(1)].add(label)
    for (start, end), named in places.items():
        yield NamedLabel(start, end, text[start:end], frozenset(named))


def _translations(text: str, labels: set[str]) -> dict[str, str]:
    """Maps each Chinese word of the text to the English label that it translates, as 德国 does Germany."""
    if not CJK.search(text):
        return {}
    english = {label.lower(): label for label in labels}
    return {
        word: english[sense.lower()]
        for word, senses in words_with_senses(text)
        for sense in senses
        if len(word) > 1 and sense.lower() in english and not _is_everyday(sense)
    }


def _is_everyday(word: str) -> bool:
    return (word.lower() in STOP_WORDS and not word.isupper()) or any(
        cue.fullmatch(word) for cue in _EVERYDAY
    )


def _patterns(label: str, grid: Grid, column: int, lower: str) -> Iterator[str]:
    """Yields the ways to write a label. One that is a number or an everyday word must be unmistakable."""
    if band := _BAND.fullmatch(label):
        low, high = band.groups()
        rest = (
            rf"(?: ?[-–] ?| to |[至到]){high}"
            if high
            else r"(?:\+| (?:or|and) (?:over|older|more|above)| plus)"
        )
        yield rf"(?<![\d.,])({low}{rest})(?![\d%]|[.,]\d)"
        return
    words = re.split(r"[\s_]+", label)
    if not any(map(str.isalnum, label)) or not all(word.lower() in lower for word in words):
        return
    spelt = r"[\s_-]".join(map(re.escape, words))
    if not any(map(str.isalpha, label)):
        nouns = [re.escape(word) for word in name_words(grid.source.result.columns[column])]
        yield rf"(?i:{'|'.join([*nouns, '#', 'id'])}) ?#?({spelt})(?![\d%]|[.,]\d)"
        yield rf"(?<![\d.,])({spelt})(?=-[a-z ]| ?星)"
    elif len(label) == 1 and label.isascii():
        yield (
            rf"(?<![\w'])({spelt})(?![\w'])(?<!^A)(?<!\. A)" if label.isupper() else rf"['\"“]({spelt})['\"”]"
        )
    elif (len(label) <= 3 and label.isupper()) or len(label) <= 2 or _is_everyday(label):
        yield _whole(spelt)
    else:
        yield _whole(f"(?i:{spelt}s?)")


def _whole(pattern: str) -> str:
    return rf"(?<![A-Za-z])(?<!\d(?=[A-Za-z\d]))({pattern})(?!(?<=[A-Za-z\d])[A-Za-z\d])"


def _short_names(labels: set[str], text: str) -> dict[str, str]:
    """Maps each capitalised word or set of initials that only one label has, such as a surname, to that label."""
    owners: dict[str, set[str]] = defaultdict(set)
    for label in labels if len(labels) > 1 else ():
        words = _fold(label).split()
        if len(words) > 4:
            continue
        for word in words:
            owners[word].add(label)
        if len(words) > 1 and all(word.istitle() for word in words):
            owners["".join(word[0] for word in words)].add(label)
    return {
        word: min(found)
        for word, found in owners.items()
        if len(found) == 1 and word in text and _PROPER.fullmatch(word) and not _is_everyday(word)
    }

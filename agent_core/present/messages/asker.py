"""Tells how a question was put. Its grammar gives its language, since names and values may be in any script."""

import re
from collections.abc import Sequence
from typing import Literal

from agent_core.language.words import STOP_WORDS
from agent_core.types.answer import Language

_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|「[^」]*」|《[^》]*》|`[^`]*`")
_EAST_ASIAN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_WORD = re.compile(r"[^\W\d]+")
_CHINESE_GRAMMAR = re.compile(r"多少|什么|什麼|[的是哪吗嗎呢按每各个個最几幾请請看年月]")
_OTHER_WORDS = """al che combien como con cual cuales cuantas cuantos dans das de del della dem den der des di die du
el em en est et het hoeveel im ist la las le les los mit nach par para pelo por pour pro qual quais quale quali
quante quanti quanto quantos que quel quelle quels sind sont und viele voor welche wie"""
_OTHER_GRAMMAR = frozenset(_OTHER_WORDS.split())
_ALSO_FOREIGN = frozenset(("a", "an", "as", "do", "i", "in", "me", "no", "on", "per", "so", "was"))
_AUXILIARY = r"(is|are|was|were|am|do|does|did|has|have|had|can|could|will|would|should)(n['’]t)?"
_YES_OR_NO = re.compile(
    rf"(^|[.?!,;:] )((and|but|so) )?{_AUXILIARY} (?!(you|i) |(it|that|this) (by|for|per|again)\b)|\bwhether\b"
    r"|是否|有没有|是不是|会不会|^(?!.*(能|可以|请|帮)).*[吗嗎]\W*$",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"[?？]|\b(please|pls)\b|(^|[.!,;:] )((and|but|so|now) )?(how|what|which|who|when|where|why|show|list|give|tell"
    r"|find|count|compare|plot|chart|explain|break|i (need|want))\b|多少|什么|哪|怎么|如何|请|帮我|列出|查",
    re.IGNORECASE,
)
_SHORT_WORDS = 2
_SHORT_CHARACTERS = 6


def question_language(question: str) -> Language | Literal["other"] | None:
    """Returns the question's language, or None if it is too short to tell."""
    text = _QUOTED.sub(" ", question)
    runs = _EAST_ASIAN.findall(text)
    words = _WORD.findall(_EAST_ASIAN.sub(" ", text))
    # A capital after the first word marks a name, which says nothing of the sentence around it.
    common = [word.lower() for n, word in enumerate(words) if word.islower() or (n == 0 and not runs)]
    grammar = [word for word in map(str.lower, words) if word in STOP_WORDS]
    markers = _CHINESE_GRAMMAR.findall(text)
    if len(runs) + 2 * len(markers) > len(common) + len(grammar):
        if not all(map(_is_chinese, runs)):
            return "other"
        return "zh" if markers or len("".join(runs)) > _SHORT_CHARACTERS else None
    foreign = [word for word in common if word in _OTHER_GRAMMAR or not word.isascii()]
    if len(foreign) > len([word for word in grammar if word not in _ALSO_FOREIGN]):
        return "other"
    return "en" if len(words) > _SHORT_WORDS or (runs and grammar) else None


def asker_language(question: str, earlier: Sequence[str] = ()) -> Language:
    """Returns the language to answer in. A question too short to tell keeps that of the `earlier` ones."""
    thread = [*earlier, question]
    for each in reversed(thread):
        if language := question_language(each):
            return "zh" if language == "zh" else "en"
    opening = _QUOTED.sub(" ", thread[0])
    return "zh" if _EAST_ASIAN.search(opening) and not re.search(r"\b[a-z]{4}", opening) else "en"


def is_yes_or_no(question: str) -> bool:
    """Returns whether the question asks for a yes or a no. “Can you show…” only asks politely."""
    return bool(_YES_OR_NO.search(question.strip()))


def is_request(message: str) -> bool:
    """Returns whether the message reads as a question or a request."""
    return bool(_REQUEST.search(message.strip())) or is_yes_or_no(message)


def _is_chinese(run: str) -> bool:
    """Returns False for kana, Hangul, and the characters that only Japanese has, such as 売."""
    return all(
        "\u3400" <= each <= "\u9fff" and (each.encode("gb2312", "ignore") or each.encode("big5", "ignore"))
        for each in run
    )

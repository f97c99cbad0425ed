"""Text helpers that several packages share."""

import re

CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z\d_]+|\d+")


def name_words(name: str) -> list[str]:
    """Splits an identifier into lower-case words: `InvoiceLineID` gives invoice, line, id."""
    return [word.lower() for word in _NAME_WORD.findall(name)]


def clip(text: str, longest: int) -> str:
    """Truncates the text to `longest` characters, ending with an ellipsis if it was cut."""
    return text if len(text) <= longest else text[: longest - 1] + "…"


def estimate_tokens(text: str) -> int:
    """Returns a high estimate of the token count: one per three ASCII characters, or per CJK character."""
    return len(text.encode(errors="replace")) // 3 + 1


def pluralize(number: int, noun: str) -> str:
    """Returns the number with its noun, such as `1 table` or `1,200 tables`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def before_any_quotation(message: object) -> str:
    """Cuts an error message at its first quote or bracket, so that no question or row is logged."""
    return clip(re.split(r"""(?<!\w)['"`]|[{\[]""", str(message))[0].strip(" :\n"), 300)

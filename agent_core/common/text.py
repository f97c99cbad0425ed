"""Small things about text that several packages need."""

import re

CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z\d_]+|\d+")


def name_words(name: str) -> list[str]:
    """`InvoiceLineID` and `invoice_line_id` both give invoice, line, id."""
    return [word.lower() for word in _NAME_WORD.findall(name)]


def clip(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def estimate_tokens(text: str) -> int:
    """Errs high: names and SQL take about three characters a token, and a CJK character takes one."""
    return len(text.encode(errors="replace")) // 3 + 1


def pluralize(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def before_any_quotation(message: object) -> str:
    """A service's error, fit for a log: what it quotes may be a question or a row."""
    return clip(re.split(r"""(?<!\w)['"`]|[{\[]""", str(message))[0].strip(" :\n"), 300)

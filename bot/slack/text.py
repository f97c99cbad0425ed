"""A Slack message's text as the person typed it."""

import re

_ANGLED = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_TYPOGRAPHY = str.maketrans({"\u00a0": " ", "‘": "'", "’": "'", "“": '"', "”": '"'})


def typed(text: str, bot: str) -> str:
    def resolve(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target == f"@{bot}":
            return ""
        return f"#{label}" if label and target.startswith("#") else label or target.removeprefix("mailto:")

    resolved = _ANGLED.sub(resolve, text).translate(_TYPOGRAPHY).encode(errors="replace").decode()
    return resolved.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip().lstrip(":, ")


def mentions(text: str) -> set[str]:
    return set(re.findall(r"<@(\w+)", text))

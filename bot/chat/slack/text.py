"""Converts a Slack message's markup back to the text that the person typed."""

import re
from collections.abc import Mapping

from handlers.features.commands import after_mention

_ANGLED = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_TYPOGRAPHY = str.maketrans({"\u00a0": " ", "‘": "'", "’": "'", "“": '"', "”": '"'})


def strip_markup(text: str, bot: str, names: Mapping[str, str]) -> str:
    """Returns the text without Slack's markup. `names` maps its unlabelled references to names."""

    def resolve(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target == f"@{bot}":
            return ""
        if target.startswith("@"):
            return label or names.get(target, "@someone")
        if target.startswith("#"):
            return f"#{label}" if label else names.get(target, "#some-channel")
        if target.startswith("!"):  # <!here>, <!subteam^S123>
            return label or ("@some-group" if "^" in target else f"@{target[1:]}")
        return label or target.removeprefix("mailto:")

    resolved = _ANGLED.sub(resolve, text).translate(_TYPOGRAPHY).encode(errors="replace").decode()
    return after_mention(resolved.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))


def mentions(text: str) -> set[str]:
    """Returns the ids of the users that the text mentions."""
    return set(re.findall(r"<@(\w+)", text))


def unlabelled_references(text: str) -> set[str]:
    """Returns the references to people and channels that come without a name, such as `@U123`."""
    return set(re.findall(r"<([@#]\w+)\|?>", text))

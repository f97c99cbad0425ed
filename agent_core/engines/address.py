"""Reads a warehouse's URL. No message repeats a part of it that could be a password."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from urllib.parse import parse_qsl, unquote, urlsplit

from agent_core.common.errors import ConfigError


class Address:
    def __init__(self, name: str, url: str, form: str, options: Collection[str], required: int = 0) -> None:
        """`form` shows the URL's shape to whoever gets it wrong. `required` parts of the path must be there."""
        self.malformed = ConfigError(
            f"The URL of `{name}` must look like {form}, with special characters percent-encoded."
        )
        try:
            parts = urlsplit(url)
            self.port = parts.port
        except ValueError:
            raise self.malformed from None
        self.host = parts.hostname or ""
        self.exact_host = unquote(parts.netloc.rpartition("@")[2])
        self.user = unquote(parts.username or "")
        self.password = unquote(parts.password or "")
        self.path = [unquote(part) for part in parts.path.split("/") if part]
        if not required <= len(self.path) <= form.count("/") - 2 or parts.fragment or "@" in parts.query:
            raise self.malformed
        self._name = name
        self.options = read_options(name, url, options)

    def part(self, index: int) -> str:
        return self.path[index] if index < len(self.path) else ""

    def number(self, option: str, default: float) -> float:
        text = self.options.get(option, str(default))
        if not text.replace(".", "", 1).isdecimal():
            raise ConfigError(f"`{option}` in the URL of `{self._name}` must be a number.")
        return float(text)

    def choice(self, option: str, *choices: str) -> str:
        """The first choice is the default."""
        if (text := self.options.get(option, choices[0])) not in choices:
            raise ConfigError(f"`{option}` in the URL of `{self._name}` must be {' or '.join(choices)}.")
        return text

    def scope(self, schema: str = "") -> "Scope":
        """The schema that the path names and those in `schemas`; with neither, every schema."""
        listed = [schema, *self.options.get("schemas", "").split(",")]
        return Scope([each.strip() for each in listed if each.strip()])


class Scope:
    """The schemas whose tables genbi may read: `sales`, `mart_*`, or `crm.public` in another catalog."""

    def __init__(self, patterns: list[str]) -> None:
        self._patterns = [each.rpartition(".")[::2] for each in patterns]
        if all(catalog for catalog, _ in self._patterns):
            self._patterns.insert(0, ("", "*"))

    @property
    def catalogs(self) -> list[str]:
        """The connection's own is the empty name."""
        return list(dict.fromkeys(catalog for catalog, _ in self._patterns))

    def holds(self, schema: str, catalog: str = "") -> bool:
        return any(
            catalog == within and fnmatchcase(schema.lower(), pattern.lower())
            for within, pattern in self._patterns
        )


def read_options(name: str, url: str, known: Collection[str]) -> dict[str, str]:
    options = dict(parse_qsl(url.partition("?")[2], keep_blank_values=True))
    if unknown := options.keys() - known:
        raise ConfigError(
            f"The URL of `{name}` has no option `{min(unknown)}`. It takes: {', '.join(sorted(known)) or 'none'}."
        )
    return options

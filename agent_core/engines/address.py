"""Parses a warehouse's URL. Error messages never repeat a part of it that could be a password."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from urllib.parse import parse_qsl, unquote, urlsplit

from agent_core.common.errors import ConfigError


class WarehouseUrl:
    def __init__(self, name: str, url: str, form: str, options: Collection[str], required: int = 0) -> None:
        """Parses the URL. `form` is its expected shape, for error messages; the path needs `required` parts."""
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
        max_parts = form.partition("://")[2].count("/")
        if not required <= len(self.path) <= max_parts or parts.fragment or "@" in parts.query:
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
        """Returns the option's value, which must be one of `choices`. The first is the default."""
        if (text := self.options.get(option, choices[0])) not in choices:
            raise ConfigError(f"`{option}` in the URL of `{self._name}` must be {' or '.join(choices)}.")
        return text

    def schema_filter(self, schema: str = "") -> "SchemaFilter":
        """Returns a filter for `schema` and those in the `schemas` option. With neither, it includes every schema."""
        listed = [schema, *self.options.get("schemas", "").split(",")]
        return SchemaFilter([each.strip() for each in listed if each.strip()])


class SchemaFilter:
    """The schemas whose tables genbi may read: `sales`, `mart_*`, or `crm.public` in another catalog."""

    def __init__(self, patterns: list[str]) -> None:
        self._patterns: list[tuple[str, str]] = []
        for pattern in patterns:
            catalog, _, schema = pattern.rpartition(".")
            self._patterns.append((catalog, schema))
        if all(catalog for catalog, _ in self._patterns):
            self._patterns.insert(0, ("", "*"))

    @property
    def catalogs(self) -> list[str]:
        """The catalogs that the patterns name. An empty name is the connection's own catalog."""
        return list(dict.fromkeys(catalog for catalog, _ in self._patterns))

    def includes(self, schema: str, catalog: str = "") -> bool:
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

"""Reads an Iceberg REST catalog, such as Polaris. It asks for no storage credentials and opens no file."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from agent_core import Column, ConfigError, IcebergSettings, Table
from metadata_sync.sources.base import Entry, ReadContext, Unreadable
from metadata_sync.sources.rest import Denied, RestClient, TokenRejected, load_each

Namespace = tuple[str, ...]

_SEPARATOR = "\x1f"
_LIST_VIEWS = "GET /v1/{prefix}/namespaces/{namespace}/views"


def read(settings: IcebergSettings, context: ReadContext) -> Iterator[Entry]:
    with _Client(settings) as client:
        client.configure()
        pending, seen = client.namespaces(()), set()
        while pending:
            namespace = pending.pop(0)
            seen.add(namespace)
            schema = ".".join(namespace)
            try:
                if context.wants_schema(schema):
                    yield from _read_namespace(client, namespace, context)
            except Denied as error:
                yield Unreadable(schema, "", str(error))
            try:  # access to a namespace's tables and to its children is granted separately
                pending += [child for child in client.namespaces(namespace) if child not in seen]
            except Denied as error:
                if context.may_want_inside(schema):
                    yield Unreadable(schema, "", str(error), nested=True)


class _Client(RestClient):
    def __init__(self, settings: IcebergSettings) -> None:
        url = settings.url.rstrip("/")
        if settings.type == "polaris":
            url = url.removesuffix("/api/catalog") + "/api/catalog"
        remedy = f"Put CLIENT_ID:SECRET in {settings.credential_variable}, or a token in {settings.token_variable}."
        super().__init__(url, remedy)
        self.kinds = ["tables"]
        self._settings = settings
        self._credential = os.environ.get(settings.credential_variable, "").strip()
        self._root = "v1"

    def configure(self) -> None:
        """Signs in, and reads the server's path prefix and whether it lists views."""
        if self._settings.realm:
            self.session.headers["Polaris-Realm"] = self._settings.realm
        if self._credential:
            self._sign_in()
        elif token := os.environ.get(self._settings.token_variable):
            self.use_token(token)
        config = self.get(
            "v1/config", **({"warehouse": self._settings.warehouse} if self._settings.warehouse else {})
        )
        properties = (config.get("defaults") or {}) | (config.get("overrides") or {})
        self._root = f"v1/{self._settings.prefix or properties.get('prefix', '')}".rstrip("/")
        if _LIST_VIEWS in (config.get("endpoints") or ()):
            self.kinds.append("views")

    def get(self, path: str, **query: str) -> dict[str, Any]:
        try:
            return super().get(path, **query)
        except TokenRejected:
            if not self._credential:
                raise
            self._sign_in()  # a long sync outlives its token
            return super().get(path, **query)

    def namespaces(self, parent: Namespace) -> list[Namespace]:
        query = {"parent": _SEPARATOR.join(parent)} if parent else {}
        found = map(tuple, self._list(f"{self._root}/namespaces", "namespaces", **query))
        return [each for each in found if len(each) > len(parent)]  # a flat catalog ignores `parent`

    def names(self, namespace: Namespace, kind: str) -> list[str]:
        return [each["name"] for each in self._list(self._path(namespace, kind), "identifiers")]

    def metadata(self, namespace: Namespace, kind: str, name: str) -> dict[str, Any]:
        query = {"snapshots": "refs"} if kind == "tables" else {}
        return dict(self.get(f"{self._path(namespace, kind)}/{quote(name, safe='')}", **query)["metadata"])

    def _path(self, namespace: Namespace, kind: str) -> str:
        return f"{self._root}/namespaces/{quote(_SEPARATOR.join(namespace), safe='')}/{kind}"

    def _list(self, path: str, key: str, **query: str) -> Iterator[Any]:
        return self.pages(path, key, ("pageToken", "next-page-token"), pageToken="", **query)

    def _sign_in(self) -> None:
        client_id, _, secret = self._credential.partition(":")
        if not secret:
            raise ConfigError(f"{self._settings.credential_variable} must hold CLIENT_ID:SECRET.")
        form = {"client_id": client_id, "client_secret": secret, "scope": self._settings.scope}
        reply = self.request(
            "POST",
            "v1/oauth/tokens",
            data={"grant_type": "client_credentials", **form},
            headers={"Authorization": None},
            allow_redirects=False,  # the secret goes to the configured address alone
        )
        self.use_token(reply["access_token"])


def _read_namespace(client: _Client, namespace: Namespace, context: ReadContext) -> Iterator[Entry]:
    schema = ".".join(namespace)

    def load(kind: str, name: str) -> Table:
        return _table(client.metadata(namespace, kind, name), schema, name, context)

    for kind in client.kinds:
        wanted = filter(partial(context.wants, schema), client.names(namespace, kind))
        yield from load_each(schema, wanted, partial(load, kind))


def _table(metadata: dict[str, Any], schema: str, name: str, context: ReadContext) -> Table:
    is_view = "versions" in metadata
    if is_view:
        schema_id = _find_by_id(metadata["versions"], "version-id", metadata["current-version-id"])[
            "schema-id"
        ]
    else:
        schema_id = metadata.get("current-schema-id")
    # Format 1 may have only `schema` and `partition-spec`.
    table_schema = (
        metadata["schema"] if schema_id is None else _find_by_id(metadata["schemas"], "schema-id", schema_id)
    )
    spec = metadata.get("partition-spec") or ()
    if metadata.get("partition-specs"):
        spec = _find_by_id(metadata["partition-specs"], "spec-id", metadata["default-spec-id"])["fields"]
    names = {field["id"]: field["name"] for field in table_schema["fields"]}
    sources = (names.get(field.get("source-id")) for field in spec if field["transform"] != "void")
    return context.table(
        schema,
        name,
        (
            Column(field["name"], _type(field["type"]), field.get("doc") or "", not field["required"])
            for field in table_schema["fields"]
        ),
        description=(metadata.get("properties") or {}).get("comment", ""),
        is_view=is_view,
        primary_key=tuple(names[number] for number in table_schema.get("identifier-field-ids") or ()),
        partitions=tuple(dict.fromkeys(filter(None, sources))),
    )


def _find_by_id(entries: list[dict[str, Any]], key: str, wanted: int) -> dict[str, Any]:
    return {entry[key]: entry for entry in entries}[wanted]


def _type(kind: str | dict[str, Any]) -> str:
    if isinstance(kind, str):
        return kind
    if kind["type"] == "list":
        return f"array<{_type(kind['element'])}>"
    if kind["type"] == "map":
        return f"map<{_type(kind['key'])},{_type(kind['value'])}>"
    fields = (f"{field['name']}:{_type(field['type'])}" for field in kind["fields"])
    return f"struct<{','.join(fields)}>"

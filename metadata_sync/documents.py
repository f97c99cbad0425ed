"""One Markdown document a table, with the metadata sidecar that a Bedrock Knowledge Base reads."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from agent_core import (
    TABLE_ATTRIBUTE,
    Column,
    Dialect,
    Join,
    KnowledgeView,
    ShownValues,
    Table,
    clip,
    column_definition,
    create_statement,
    digest,
    estimate_tokens,
    get_dialect,
    sql_literal,
)

_DOCUMENT_FORMAT = 1
_SUFFIX = ".table.md"
_SIDECAR = ".metadata.json"
_COLUMN_TOKENS = 4_000
"""A document is one chunk, which must fit the embedding model. A wider table is split."""
_SAMPLES = 8
_JOINS = 20


def is_ours(file_name: str) -> bool:
    """Only such files are ever deleted."""
    return "/" not in file_name and file_name.removesuffix(_SIDECAR).endswith(_SUFFIX)


def documents(view: KnowledgeView, *, with_samples: bool) -> dict[str, str]:
    """The text of each file, by its name."""
    joins = defaultdict(list)
    for join in view.joins:
        joins[join.many.key].append(join)
    files = {}
    for table in view.catalog:
        values = {each.name: view.values.shown(table, each) for each in table.columns if with_samples}
        dialect = get_dialect(view.catalog.sources[table.source].dialect)
        attributes = {
            TABLE_ATTRIBUTE: table.key,
            "source": table.source,
            "schema": table.schema,
            "format": _DOCUMENT_FORMAT,
        }
        for number, part in enumerate(_parts(table, values, dialect)):
            name = _file_stem(table) + (f"~{number + 1}" if number else "") + _SUFFIX
            files[name] = _document(table, part, joins[table.key][:_JOINS], dialect)
            files[name + _SIDECAR] = json.dumps({"metadataAttributes": attributes}, ensure_ascii=False)
    return files


def _file_stem(table: Table) -> str:
    """A name that had to be changed gets a digest, so that no two tables share a file on any file system."""
    safe = re.sub(r"[^a-z0-9_.]", "_", table.key.lower())[:150]
    return safe if safe == table.key else f"{safe}-{digest(table.key)[:8]}"


def _parts(
    table: Table, values: Mapping[str, ShownValues], dialect: Dialect
) -> Iterator[list[tuple[Column, str]]]:
    """Splits the columns into groups that each fit one document. Each column comes with its line of notes."""
    part: list[tuple[Column, str]] = []
    tokens = 0
    for column in table.columns:
        notes = _notes(column, values.get(column.name, ShownValues()))
        cost = estimate_tokens(f"  {column_definition(column, dialect.quote(column.name))}{notes}")
        if part and tokens + cost > _COLUMN_TOKENS:
            yield part
            part, tokens = [], 0
        part.append((column, notes))
        tokens += cost
    yield part


def _notes(column: Column, shown: ShownValues) -> str:
    notes = [
        clip(" ".join(column.description.split()), 1000),
        f"Also called {', '.join(column.synonyms)}." if column.synonyms else "",
        f"Samples: {', '.join(map(sql_literal, sorted(shown.values[:_SAMPLES])))}" if shown.values else "",
        f"Shape: {shown.shape}" if shown.shape and not shown.values else "",
    ]
    return f"- {column.name}: {' '.join(filter(None, notes))}".removesuffix(": ")


def _document(
    table: Table, columns: list[tuple[Column, str]], joins: Sequence[Join], dialect: Dialect
) -> str:
    ddl = create_statement(table, [column for column, _ in columns], dialect)
    keys = [
        *([f"Primary key: {', '.join(table.primary_key)}"] if table.primary_key else []),
        *(f"Unique: {', '.join(key)}" for key in table.unique_keys),
        *map(_join, joins),
    ]
    sections = {
        "DDL": f"```sql\n{ddl}\n```",
        "Columns": "\n".join(notes for _, notes in columns),
        "Partitions": ", ".join(table.partitions),
        "Keys": "\n".join(f"- {key}" for key in keys),
        "Caveats": clip("\n".join(f"- {caveat}" for caveat in table.caveats), 2000),
    }
    paragraphs = [
        f"# {table.full_name}",
        clip(table.description, 2000),
        f"Also called {', '.join(table.synonyms)}." if table.synonyms else "",
        f"Source: {table.source} ({dialect.name})",
        *(f"## {title}\n\n{text}" for title, text in sections.items() if text),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _join(join: Join) -> str:
    target = f"{join.one.full_name} ({', '.join(join.references)})"
    return f"{', '.join(join.columns)} {'references' if join.declared else 'likely references'} {target}"

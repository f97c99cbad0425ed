"""Writes the documents into a folder."""

from collections.abc import Mapping
from pathlib import Path

from agent_core import ConfigError, pluralize
from metadata_sync.documents import is_ours


def write_folder(files: Mapping[str, str], folder: Path) -> str:
    """Writes the changed documents, deletes obsolete ones, and returns a summary line."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        existing = {path.name for path in folder.iterdir() if is_ours(path.name)}
        changed = [
            name
            for name in files
            if name not in existing or (folder / name).read_bytes() != files[name].encode()
        ]
        for name in changed:
            (folder / name).write_bytes(files[name].encode())
        obsolete = existing - files.keys()
        for name in obsolete:
            (folder / name).unlink()
    except OSError as error:
        raise ConfigError(f"Can't write to {folder}: {error.strerror}.") from error
    return f"Wrote {pluralize(len(changed), 'file')} to {folder}, and deleted {len(obsolete):,}."

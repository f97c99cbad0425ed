"""Builds the SQL Lambda's zip: genbi's code, the settings file and only the libraries that the gate needs."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import agent_core
import bot
from agent_core import ConfigError

PYTHON = "3.13"
LIBRARIES = (
    "boto3",
    "filelock",
    "lazy-loader",
    "pyathena",
    "pydantic-settings",
    "pytz",
    "pyyaml",
    "rapidfuzz",
    "redis",
    "sqlglot",
    "tzdata",
)
_PLATFORMS = ("manylinux2014_x86_64", "manylinux_2_28_x86_64")
_MOST_BYTES = 250 * 2**20  # Lambda's limit, unzipped


def build(out: Path, config: Path, drivers: Sequence[str]) -> int:
    """Installs the libraries and writes the zip. Returns its unzipped size in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        _install([*LIBRARIES, *drivers], Path(folder))
        return assemble(out, config, Path(folder) / "libraries")


def assemble(out: Path, config: Path, libraries: Path) -> int:
    """Zips the code, the settings and already installed libraries. Returns the unzipped size in bytes."""
    files = {"genbi.yaml": config, **dict(_files(libraries, libraries))}
    for package in (agent_core, bot):
        folder = Path(package.__path__[0])
        files |= _files(folder, folder.parent)
    if (size := sum(path.stat().st_size for path in files.values())) > _MOST_BYTES:
        raise ConfigError(f"The package is {size / 2**20:.0f} MiB, and Lambda takes 250. Leave out a driver.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(out, "w") as archive:
        for name, path in sorted(files.items()):
            entry = ZipInfo(name)  # with no date, so that the same files give the same zip
            entry.external_attr = 0o100644 << 16  # Lambda runs as another user
            archive.writestr(entry, path.read_bytes(), ZIP_DEFLATED)
    return size


def _files(folder: Path, root: Path) -> Iterator[tuple[str, Path]]:
    for path in folder.rglob("*"):
        name = path.relative_to(root)
        if path.is_file() and "__pycache__" not in name.parts and name.parts[0] != "bin":
            yield name.as_posix(), path


def _install(requirements: list[str], folder: Path) -> None:
    """Installs wheels for Lambda's platform, at the versions that are installed here."""
    pins = folder / "pins.txt"
    pins.write_text("".join(f"{each.name}=={each.version}\n" for each in metadata.distributions()))
    command = [
        *(sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:"),
        *(f"--platform={platform}" for platform in _PLATFORMS),
        *(f"--python-version={PYTHON}", f"--constraint={pins}", f"--target={folder / 'libraries'}"),
    ]
    if subprocess.run([*command, *requirements]).returncode:
        raise ConfigError("pip couldn't fetch the Lambda's libraries. Its reason is above.")

"""Finds a font for each character. Roboto comes with genbi; other scripts need a font on the machine."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from importlib.resources import files
from itertools import count
from pathlib import Path

from PIL import ImageFont, features
from PIL.ImageFont import FreeTypeFont

FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts", "C:/Windows/Fonts"),
)
_PROBE_SIZE = 16
_NO_CHARACTER = "\uffff"

_Face = tuple[Path, int]
"""A font file, and a font's position in it."""
_found: dict[_Face, None] = {}
"""The machine's fonts that have served so far."""


def runs(text: str, size: int, *, bold: bool) -> list[tuple[str, FreeTypeFont]]:
    """Splits the text into runs of one font, without the characters that no font has."""
    pieces: list[tuple[str, _Face]] = []
    for char in text:
        # A space or a mark stays with the word before it, so that right-to-left words keep their order.
        if pieces and not char.isalnum() and _has(pieces[-1][1], char):
            face: _Face | None = pieces[-1][1]
        else:
            face = _face_for(char)
        if pieces and face == pieces[-1][1]:
            pieces[-1] = pieces[-1][0] + char, pieces[-1][1]
        elif face:
            pieces.append((char, face))
    return [(run, _font(_own("Medium") if bold and face == _own() else face, size)) for run, face in pieces]


def can_draw(texts: Iterable[str]) -> bool:
    """Whether the texts can be drawn. A symbol with no font, such as an emoji, may go if no meaning goes with it."""
    distinct = {plain(text) for text in texts} - {""}
    missing = {char for char in set("".join(distinct)) if not char.isascii() and not _face_for(char)}
    if any(
        unicodedata.category(char)[0] in "LN" or unicodedata.category(char) in ("Mc", "Sc")
        for char in missing
    ):
        return False
    left = {text.translate(dict.fromkeys(map(ord, missing))).strip() for text in distinct} - {""}
    return len(left) == len(distinct)


def has_cjk_font() -> bool:
    return can_draw(["中"])


def plain(text: str) -> str:
    """Returns the text on one line, without control characters."""
    text = unicodedata.normalize("NFC", text)
    if text.isprintable():
        return " ".join(text.split())
    return " ".join("".join(char for char in word if char.isprintable()) for word in text.split())


@cache
def _own(weight: str = "Regular") -> _Face:
    return Path(str(files("font_roboto") / "files" / f"Roboto-{weight}.ttf")), 0


def _face_for(char: str) -> _Face | None:
    if char.isascii():
        return _own()
    if unicodedata.bidirectional(char) in ("R", "AL") and not features.check("raqm"):
        return None  # it would be drawn backwards
    if face := next((face for face in (_own(), *_found) if _has(face, char)), None):
        return face
    if face := _search(char, _installed()):
        _found[face] = None
    return face


def _installed() -> tuple[Path, ...]:
    """Lists the machine's fonts afresh, so that one installed a moment ago counts. Plain sans fonts come first."""
    paths = (path for folder in FOLDERS for path in Path(folder).expanduser().glob("**/*.[ot]t[fc]"))

    def rank(path: Path) -> tuple[bool, bool, int, Path]:
        name = path.stem.lower()
        is_styled = any(
            word in name for word in ("bold", "italic", "oblique", "light", "thin", "mono", "black")
        )
        return is_styled, "sans" not in name, len(name), path

    return tuple(sorted((path for path in paths if "lastresort" not in path.stem.lower()), key=rank))


@lru_cache(maxsize=1024)
def _search(char: str, paths: tuple[Path, ...]) -> _Face | None:
    path = next((path for path in paths if _has((path, 0), char)), None)
    if path and path.suffix == ".ttc":
        with suppress(OSError):  # past the collection's last font
            for index in count():
                if (_font((path, index), _PROBE_SIZE).getname()[0] or "").endswith(" SC"):
                    return path, index  # the simplified Chinese forms of shared characters
    return (path, 0) if path else None


@lru_cache(maxsize=20_000)
def _has(face: _Face, char: str) -> bool:
    """A font draws every character that it lacks as the same box."""
    try:
        font = _font(face, _PROBE_SIZE)
        drawn, box = (font.getmask(each) for each in (char, _NO_CHARACTER))
    except OSError:  # a damaged file, or a font of fixed-size bitmaps
        return False
    return char == " " or (drawn.size, bytes(drawn)) != (box.size, bytes(box))


@lru_cache(maxsize=64)
def _font(face: _Face, size: int) -> FreeTypeFont:
    # Roboto's scripts need no shaping, and the basic layout spaces its letters on whole pixels.
    layout = ImageFont.Layout.BASIC if face[0].parent == _own()[0].parent else None
    return ImageFont.truetype(face[0], size, index=face[1], layout_engine=layout)

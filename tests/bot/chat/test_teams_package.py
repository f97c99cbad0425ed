import json
from zipfile import ZipFile

import pytest
from PIL import Image

from tests.doubles.teams import APP_ID

GOOD = ("teams", "package", "--app-id", APP_ID.upper(), "--website", "https://data.example.com")


def test_the_package_holds_a_manifest_and_both_icons(genbi, tmp_path):
    assert "genbi-teams.zip" in genbi(*GOOD, "--name", "Data").stdout
    with ZipFile(tmp_path / "genbi-teams.zip") as package:
        manifest = json.loads(package.read("manifest.json"))
        colour, outline = (Image.open(package.open(manifest["icons"][name])) for name in ("color", "outline"))
        assert (colour.size, outline.size) == ((192, 192), (32, 32))
        assert {pixel for _, pixel in outline.getcolors()} == {(255, 255, 255, 0), (255, 255, 255, 255)}
    (bot,) = manifest["bots"]
    assert (manifest["name"]["short"], bot["botId"], bot["supportsFiles"]) == ("Data", APP_ID, True)
    assert bot["scopes"] == ["personal", "team", "groupChat"]
    assert (manifest["manifestVersion"], manifest["supportsChannelFeatures"]) == ("1.25", "tier1")


@pytest.mark.parametrize(
    ("option", "value", "problem"),
    [
        ("--app-id", "my-bot", "must be a GUID"),
        ("--website", "data.example.com", "https://"),
        ("--name", "x" * 31, "1 to 30 characters"),
        ("--out", "missing/app.zip", "Can't write missing/app.zip"),
    ],
)
def test_what_teams_would_refuse_is_named(genbi, tmp_path, option, value, problem):
    result = genbi(*GOOD, option, value)
    assert (result.returncode, problem in result.stderr) == (1, True)
    assert not list(tmp_path.glob("*.zip"))

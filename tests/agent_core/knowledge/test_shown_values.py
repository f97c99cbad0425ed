"""Which stored values reach a model."""

import random
import re
import string

import pytest

from agent_core.knowledge.values.categories import categories
from agent_core.knowledge.values.shapes import shape_of
from metadata_sync.documents import documents
from tests.asking import ask
from tests.doubles.bedrock import run_sql, say
from tests.support import duck, folder, prompt

VISITS = """
CREATE TABLE visites AS SELECT
    'Quill' || chr(97 + (i % 40 // 20)::INT) || chr(97 + (i % 20)::INT) || 'wick' AS nom,
    'MRN-' || (48000 + i % 8) AS dossier,
    ['Nord', 'Sud'][i % 2 + 1] AS aile,
    CASE WHEN i = 0 THEN 'Fenwick left' WHEN i < 9 THEN 'urgent' ELSE 'routine' END AS motif,
    strftime(DATE '2025-01-01' + (i % 300)::INT, '%Y/%m/%d') AS jour
FROM range(2000) t(i)
"""
PERSONAL = r"wick|MRN-4"


@pytest.fixture
def url(tmp_path):
    return duck(tmp_path / "clinic.duckdb", VISITS)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"paid": 9000, "refunded": 6, "odd": 1}, ["paid", "refunded"]),
        ({"Ada": 1, "Ben": 1}, []),
        ({"Smith": 6} | {f"name {letter}": 1 for letter in string.ascii_lowercase}, []),
        ({f"buyer {letter}": 500 for letter in string.ascii_lowercase}, []),
        ({"n/a": 9000} | {f"buyer {letter}": 20 for letter in string.ascii_lowercase}, ["n/a"]),
        ({"POL-20931": 50, "POL-20932": 50}, []),
        ({"18-25": 50, "Tier 1": 40}, ["18-25", "Tier 1"]),
        ({}, []),
        ({"Hans Vogel": 500, "Ina Wolf": 500, "Seán O'Neil": 500, "Vogel, Ina": 500}, []),
        ({"王伟": 50, "李秀英": 50}, []),
        ({"12 Elm Street": 50, "Amselweg 5": 50}, []),
        ({"FY2025": 9, "2025-Q1": 8, "1985-03-02": 5}, ["FY2025", "2025-Q1"]),
        ({"Home Office": 9, "Corporate": 8, "Consumer": 7}, ["Home Office", "Corporate", "Consumer"]),
        (
            {f"A{letter}": 9 for letter in string.ascii_uppercase},
            [f"A{letter}" for letter in string.ascii_uppercase],
        ),
    ],
)
def test_categories(counts, expected):
    assert categories(counts) == expected


@pytest.mark.parametrize(
    ("values", "shape"),
    [
        (["2025/01/31", "2025/02/01"], "yyyy/MM/dd"),
        (["31.01.2025"], "dd.MM.yyyy"),
        (["01/02/2025"], "99/99/9999"),
        (["20250131"], "yyyyMMdd"),
        (["2025-01"], "yyyy-MM"),
        (["2025-01-31 10:00:00"], "yyyy-MM-dd HH:mm:ss"),
        (["MRN-48007", "MRN-48014"], "AAA-99999"),
        (["Anna Quillwick", "Ben Marcombe"], "Aa+ Aa+"),
        (["9.50", "120.00"], "9+.9+"),
        (["a b c", "12", "X"], ""),
        ([""], ""),
    ],
)
def test_shapes(values, shape):
    assert shape_of(values) == shape


def test_a_shape_holds_no_letter_or_digit_of_the_data():
    chance = random.Random(0)
    for _ in range(500):
        value = "".join(chance.choices("bcxZQ0123457é王 -/*'\n", k=chance.randint(1, 25)))
        assert not set(shape_of([value])) & set("bcxZQ0123457é王*'\n"), value


async def test_a_prompt_and_a_document_show_categories_and_shapes(make_app, url):
    view = await make_app(db=url).knowledge.view()
    text = await prompt(view)
    for note in (
        "one of 'Nord', 'Sud'",
        "e.g. 'routine', 'urgent'",
        "shape AAA-99999",
        "dates as yyyy/MM/dd",
    ):
        assert note in text
    published = "".join(documents(view, with_samples=True).values())
    assert "Samples: 'Nord', 'Sud'" in published and "Shape: AAA-99999" in published
    assert not re.search(PERSONAL, text + published)


async def test_a_few_repeated_names_are_no_category_under_any_name(make_app, tmp_path):
    script = """
        CREATE TABLE claims AS SELECT ['Abara', 'Haddad'][i % 2 + 1] AS billing_name, 'Unit ' || chr(65 + (i % 25)::INT) AS department,
            ['North Asia', 'South Asia'][i % 2 + 1] AS region_name FROM range(500) t(i);
        CREATE VIEW labelled AS SELECT billing_name AS label FROM claims
    """
    text = await prompt(await make_app(db=duck(tmp_path / "claims.duckdb", script)).knowledge.view())
    assert ("Abara" in text, "'Unit A'" in text, "'North Asia'" in text) == (False, True, True)


async def test_a_value_that_the_asker_typed_is_shown_alone(make_app, url):
    text = await prompt(await make_app(db=url).knowledge.view(), "visits of quillabwick")
    assert re.findall(r"\w+wick", text) == ["Quillabwick"]


@pytest.mark.parametrize(
    "allowance",
    ["dimensions: {patient: {column: visites.nom}}", "tables: {visites: {columns: {nom: {values: true}}}}"],
)
async def test_the_team_allows_a_column(make_app, url, tmp_path, allowance):
    text = await prompt(await make_app(db=url, knowledge=folder(tmp_path, a_yaml=allowance)).knowledge.view())
    assert "Quillaawick" in text and "MRN-4" not in text


@pytest.mark.parametrize(
    ("condition", "offered"),
    [("nom = 'Smith'", []), ("nom = 'quillabwick'", ["Quillabwick"]), ("aile = 'Est'", ["Nord", "Sud"])],
)
async def test_a_check_suggests_only_what_may_be_shown(make_app, url, bedrock, condition, offered):
    query = run_sql(f"SELECT count(*) FROM visites WHERE {condition}")
    bedrock.script(query, query, say("None."))
    advice = next(
        step.text for step in (await ask(make_app(db=url), "how many?")).steps if step.kind == "check"
    )
    assert sorted(re.findall(r"'([A-Z]\w+)'", advice.partition(". ")[2])) == offered

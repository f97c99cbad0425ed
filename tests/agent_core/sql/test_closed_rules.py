"""A rule that can't mean what its writer meant closes its role, or stops the start."""

import pytest

from agent_core.common.errors import GenbiError
from agent_core.types.question import Caller
from tests.asking import ask, rows
from tests.shop import EU_ROLE
from tests.support import folder


@pytest.mark.parametrize(
    "role",
    [
        {"open": []},
        {"rows": {}},
        {"open": [], "rows": {}, "hide": ["products"]},
        {"hide": "salaries, hr.*"},
        {"hide": "salaries.*"},
        {"hide": ["salareis*"]},
        {"mask": ["*.pya"]},
        {"mask": "*.pay, *.email"},
        {"rows": {"salareis*": "pay < 0"}, "open": "*"},
        {"rows": {"salaries": ""}},
        {"rows": {"salaries": "pay IN (SELECT pay FROM orders WHERE region = 'EU')"}},
        {"rows": {"salaries": "pay IN (SELECT amount FROM orders)", "orders": "region = 'EU'"}},
        {"rows": {"salaries": "EXISTS (SELECT 1 FROM orders WHERE amount = pay)", "orders": "region = 'EU'"}},
        {"rows": {"salaries": "pay > 0), (pay < 0"}},
    ],
)
async def test_a_mistaken_rule_opens_nothing(make_app, role):
    with pytest.raises(GenbiError, match=r"no table `salaries`|don't fit the catalog"):
        await make_app(access={"roles": {"r": role}}).gate.run("SELECT * FROM salaries", Caller(roles=("r",)))


async def test_an_empty_key_beside_a_filled_one_changes_nothing(make_app):
    roles = {"a": {"open": ["products"]}, "b": {"open": ["products"], "rows": {}}}
    app = make_app(access={"roles": roles})
    assert [table.name for table in (await app.gate.policy(("b",))).catalog] == ["products"]


@pytest.mark.parametrize("key", ["#eu-sales", "@ada", "eu-sales", "C01, C02", "C0*"])
def test_an_audience_that_matches_nobody_stops_the_start(genbi, key):
    done = genbi("sql", "SELECT 1", access={"roles": {"eu": {}, "default": {}}, "channels": {key: "eu"}})
    assert done.returncode and f"`{key}` must be one id" in done.stderr


def test_doctor_explains_each_role(genbi):
    items = {"order_items": "order_id IN (SELECT id FROM orders WHERE region = 'EU')"}
    roles = {
        "typo": {"hide": "salaries, hr.*"},
        "eu": EU_ROLE,
        "far": {"rows": {"customers": "region = 'EU'"}, "open": "order_items"},
        "mended": {"rows": EU_ROLE["rows"] | items, "open": "products"},
    }
    done = genbi("doctor", access={"roles": roles})
    assert (
        "✗ Access: Role `typo`: there is no table `salaries, hr.*`. Put several names in brackets"
        in done.stdout
    )
    assert "role `eu` reads all of `order_items`, whose rows belong to `orders`" in done.stdout
    assert "role `far` reads all of `order_items`, whose rows belong to `customers`" in done.stdout
    assert "role `mended` reads 4 tables" in done.stdout
    assert "role `mended` reads all" not in done.stdout


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        # Orders 3 and 5 are hidden. Order 7 is the role's own, though its customer isn't.
        ("units by country", "France 4; Germany 4; None 1"),
        ("units by region", "EU 9"),
        ("orders by country", "France 2; Germany 2; None 1"),
    ],
)
async def test_a_metric_shows_no_total_of_hidden_rows(make_app, knowledge, question, expected):
    app = make_app(access={"roles": {"eu": EU_ROLE}}, knowledge=knowledge)
    assert rows(await ask(app, question, roles=("eu",))) == expected


async def test_a_role_isnt_told_of_a_file_that_cant_be_read(make_app, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "orders.csv").write_text("id,amount\n1,10\n2,20\n")
    settings = {
        "db": f"files:///{data}",
        "access": {"roles": {"r": {"open": "orders"}}},
        "knowledge": folder(tmp_path, a_yaml="metrics: {revenue: {table: orders, agg: sum, of: amount}}"),
    }
    running = make_app(**settings)
    assert rows(await ask(running, "revenue", roles=("r",))) == "30"
    (data / "layoffs.csv").write_text('post,pay\nBuyer,9\n"Berlin,10\n')
    for app in (running, make_app(**settings, state=f"sqlite:///{tmp_path}/fresh.db")):
        answer = await ask(app, "revenue", roles=("r",))
        assert rows(answer) == "30"
        assert not any(word in answer.model_dump_json() for word in ("layoffs", "Berlin"))
        assert "layoffs" not in await app.analyst.introduction(("r",))

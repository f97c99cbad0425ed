import pytest

from tests.support import table

pytest_plugins = ["tests.servers.warehouses"]


@pytest.mark.parametrize("engine", ["postgres", "mariadb", "mysql", "trino", "athena", "redshift"])
async def test_each_engine_gives_a_role_its_own_values(make_app, shop_on, engine):
    role = {"rows": {"customers": "region = 'EU'"}, "open": "products"}
    view = await make_app(db=shop_on(engine), access={"roles": {"eu": role}}).knowledge.view(("eu",))
    await view.values.sample(view.catalog, None)
    # On Athena a filter could turn LIMIT into a full scan.
    expected = ["Kitchen"] if engine == "athena" else ["Kitchen", "Germany"]
    assert [each.value for each in await view.find_values("kitchen in china or germny")] == expected
    stored = await view.stored_values(table(view, "products"), "category")
    assert (stored.values, stored.complete) == (["Kitchen", "Outdoor"], True)

import json
import subprocess
import sys
from importlib import metadata
from zipfile import ZipFile

import pytest
from aws_lambda_powertools.event_handler import BedrockAgentResolver
from openapi_spec_validator import validate
from packaging.requirements import Requirement

from agent_core.common.errors import ConfigError
from bot.aws.lambda_package import LIBRARIES, assemble
from bot.aws.sql_lambda import SqlAction
from tests.doubles.classic_agent import OPENAPI, checked_body, lambda_event
from tests.shop import ACCESS

COUNT = "SELECT COUNT(*) AS orders FROM orders"


@pytest.fixture
def invoke(make_app):
    async def invoke(event, **settings):
        reply = await SqlAction(make_app(**settings)).reply_to(event)
        return checked_body(reply["response"], "application/json")

    return invoke


def test_the_openapi_file_is_valid():
    assert validate(OPENAPI) is None


async def test_the_reply_is_the_one_that_aws_own_library_would_frame(make_app):
    expected = {
        "status": "ok",
        "data": {"columns": ["orders"], "rows": [[8]], "rowCount": 1, "truncated": False},
    }
    resolver = BedrockAgentResolver(enable_validation=False)
    resolver.post("/executeSql", description="SQL")(lambda: expected)
    event = lambda_event({}, sqlCommand=COUNT)
    replies = [await SqlAction(make_app()).reply_to(event), resolver.resolve(event, None)]
    bodies = [
        json.loads(each["response"]["responseBody"]["application/json"].pop("body")) for each in replies
    ]
    assert (replies[0], bodies[0]) == (replies[1], bodies[1])


@pytest.mark.parametrize(
    "attributes", [{}, {"roles": "[]"}, {"roles": "eu"}, {"roles": '["boss"]'}, {"role": "eu"}]
)
async def test_a_missing_or_unknown_role_is_refused_where_there_are_rules(invoke, attributes):
    body = await invoke(lambda_event(attributes, sqlCommand=COUNT), access=ACCESS)
    assert (body["status"], "data" in body) == ("refused", False)


async def test_only_a_query_leaves_a_receipt(make_app):
    event = lambda_event({"ticket": "1"}, sqlCommand=COUNT) | {"apiPath": "/other"}
    await SqlAction(app := make_app()).reply_to(event)
    assert await app.store.keys("receipts:") == []


async def test_the_model_cant_choose_the_role(invoke):
    event = lambda_event({"roles": '["eu"]'}, sqlCommand=COUNT, roles='["everything"]')
    event["promptSessionAttributes"] = {"roles": '["everything"]'}
    assert (await invoke(event, access=ACCESS))["data"]["rows"] == [[5]]


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        ({"sqlCommand": "DELETE FROM orders"}, "refused", "SELECT"),
        ({"sqlCommand": "SELECT nothing FROM orders"}, "failed", "nothing"),
        ({"sql": COUNT}, "refused", "sqlCommand"),
    ],
)
async def test_a_mistake_is_a_reply_that_the_agent_can_act_on(invoke, arguments, status, says):
    body = await invoke(lambda_event({}, **arguments))
    assert (body["status"], says in body["message"]) == (status, True)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM range(20000)",
        "SELECT repeat('x', 9000)",
        """SELECT repeat('😀"', 90) FROM range(99)""",
        "SELECT list(range) FROM range(1000), (VALUES (1), (2), (3), (4), (5), (6), (7), (8)) AS t(n) GROUP BY n",
        "SELECT " + ", ".join(f"1 AS {'名' * 40}{number}" for number in range(100)),
    ],
    ids=["long", "long cell", "escapes", "lists", "wide"],
)
async def test_a_large_result_fits_the_limit_and_says_that_it_is_cut(invoke, sql, shop_url):
    body = await invoke(lambda_event({}, sqlCommand=sql), db=shop_url)
    assert (body["data"]["truncated"], body["message"].startswith("Cut:")) == (True, True)


def test_the_package_answers_with_no_library_but_its_own(tmp_path, redis_url, quick_shop):
    settings = {"db": quick_shop, "state": redis_url, "access": ACCESS}
    (config := tmp_path / "team.yaml").write_text(json.dumps(settings))
    for name in ("library/code.py", "library/__pycache__/code.pyc", "bin/tool"):
        (tmp_path / "libraries" / name).parent.mkdir(parents=True)
        (tmp_path / "libraries" / name).touch(0o600)
    assemble(tmp_path / "lambda.zip", config, tmp_path / "libraries")
    with ZipFile(tmp_path / "lambda.zip") as archive:
        archive.extractall(task := tmp_path / "task")
        assert {entry.external_attr >> 16 & 0o777 for entry in archive.infolist()} == {0o644}
        others = [name for name in archive.namelist() if not name.startswith(("agent_core/", "bot/"))]
        assert others == ["genbi.yaml", "library/code.py"]
    for path in _installed(LIBRARIES):
        (task / path.name).symlink_to(path)
    event = lambda_event({"roles": '["eu"]'}, sqlCommand=COUNT)
    code = f"""if True:
        import json, agent_core.engines.athena, agent_core.engines.redshift
        from bot.aws.sql_lambda import handler
        print(json.dumps([handler({event!r}, None) for _ in range(2)]))
    """
    ran = subprocess.run([sys.executable, "-S", "-c", code], cwd=task, stdout=subprocess.PIPE, check=True)
    bodies = [checked_body(reply["response"], "application/json") for reply in json.loads(ran.stdout)]
    assert [body["data"]["rows"] for body in bodies] == [[[5]], [[5]]]


def test_a_package_over_lambdas_limit_is_refused(tmp_path):
    with (large := tmp_path / "large.so").open("wb") as file:
        file.truncate(251 * 2**20)
    with pytest.raises(ConfigError, match="Lambda takes 250"):
        assemble(tmp_path / "lambda.zip", large, tmp_path / "none")


def _installed(names):
    """The top-level files of these libraries, and of all that they need."""
    paths = set()
    for distribution in map(metadata.distribution, names):
        tops = {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}
        needs = map(Requirement, distribution.requires or ())
        paths |= set(map(distribution.locate_file, tops))
        paths |= _installed(
            each.name for each in needs if not each.marker or each.marker.evaluate({"extra": ""})
        )
    return paths

"""Runs scenarios with the stack's own settings, records boto3's calls, and checks them against its roles."""

import asyncio
import json
import os
from datetime import date

import boto3
import pytest
from botocore.client import BaseClient

from agent_core.common.errors import ConfigError
from agent_core.types.question import Caller, Question
from bot.aws.secrets import resolve_secrets
from metadata_sync.sync import Sync
from tests.bot.aws.permissions import needed
from tests.bot.aws.stack import HERE, Deployment, listed
from tests.doubles.athena import Athena
from tests.doubles.bedrock import look_at, say
from tests.doubles.glue import spark_entry
from tests.doubles.knowledge_base import KnowledgeBase
from tests.servers.process import wait_until

pytest_plugins = ["tests.servers.warehouses"]

LAKE = {
    "GlueDatabases": "shop,mart_*",
    "DataBuckets": "lake,other",
    "KnowledgeBase": "yes",
    "LambdaKey": "sql.zip",
}
REDSHIFT = {"RedshiftWorkgroup": f"arn:aws:redshift-serverless:{HERE}:workgroup/analytics"}
AGENTS = {
    "own": None,
    "runtime": "runtime",
    "harness": "harness",
    "classic": "return_control",
    "classic-lambda": "lambda",
}
COUNT = "SELECT COUNT(*) AS orders FROM orders"


class SmallAthena(Athena):
    """With no Trino behind it, as only the calls matter here. A query that names `slow` never ends."""

    def _execute(self, execution):
        if "slow" not in execution.request["QueryString"]:
            execution.columns = [type("Column", (), {"name": "orders", "type_code": "bigint"})]
            execution.rows, execution.state = [[8]], "SUCCEEDED"

    def _databases(self, catalog):
        return [{"Name": "shop"}, {"Name": "private"}]

    def _tables(self, catalog, schema):
        return [{"Name": "orders", "Columns": [{"Name": "id", "Type": "int"}]}]


@pytest.fixture
def lake(monkeypatch, defaults):
    defaults["db"] = "athena://Analytics/shop"
    with SmallAthena(None) as server:
        for service in ("ATHENA", "GLUE"):
            monkeypatch.setenv(f"AWS_ENDPOINT_URL_{service}", server.url)
        yield server


@pytest.fixture
def setup_client(moto_url, monkeypatch):
    """Gives clients whose calls are the test's own, and so aren't recorded."""

    def client(service):
        monkeypatch.setenv(f"AWS_ENDPOINT_URL_{service.replace('secrets', 'secrets_').upper()}", moto_url)
        made = boto3.Session().client(service)
        made.is_the_tests = True
        return made

    return client


@pytest.fixture
def calls(monkeypatch):
    """Each action and resource that has been needed."""
    recorded, call = set(), BaseClient._make_api_call

    def record(client, operation, request):
        if not vars(client).get("is_the_tests"):
            recorded.update(needed(client.meta.service_model.signing_name, operation, request))
        return call(client, operation, request)

    monkeypatch.setattr(BaseClient, "_make_api_call", record)
    return recorded


def denied(stack, role, calls):
    return {call for call in calls if not stack.allows(role, *call)}


def actions(calls):
    return {action for action, _ in calls}


@pytest.mark.parametrize("agent", [agent for agent in AGENTS if agent != "own"])
async def test_each_managed_path_is_allowed_its_calls(connect, lake, calls, agent):
    stack = Deployment(**LAKE, Agent=agent)
    model = stack.environment("BotTask")["GENBI_MODEL"]
    route = await connect(AGENTS[agent], model=model)
    assert (await route.ask("how many?", ("query", COUNT), ("say", "There are 8."))).parts[0].result.rows == [
        [8]
    ]
    to_agent = {call for call in calls if call[0].startswith(("bedrock-agentcore:", "bedrock:InvokeAgent"))}
    to_model = {call for call in calls if call[0] == "bedrock:InvokeModel"}
    assert to_agent
    assert denied(stack, "BotRole", calls) == to_model  # only the runtime calls the model itself
    if role := {"runtime": "RuntimeRole", "classic-lambda": "LambdaRole"}.get(agent):
        assert denied(stack, role, calls) == to_agent
    assert bool(to_model) == (agent == "runtime")


@pytest.mark.parametrize("profile", ["", f"arn:aws:bedrock:{HERE}:application-inference-profile/abc"])
async def test_the_own_agent_is_allowed_its_calls(make_app, lake, bedrock, calls, profile):
    stack = Deployment(**LAKE)
    app = make_app(
        model=stack.environment("BotTask")["GENBI_MODEL"],
        bedrock={"guardrail": {"id": "abc", "version": 1}, "inference_profile": profile},
    )
    bedrock.script(look_at(COUNT), say("There are 8."))
    assert (await app.analyst.answer(Question("how many?", date(2025, 6, 1)))).parts[0].result.rows == [[8]]
    assert {"bedrock:ApplyGuardrail", "athena:GetWorkGroup"} <= actions(calls)
    assert not denied(stack, "BotRole", calls)


async def test_links_and_delta_tables_need_no_further_rights(make_app, lake, calls):
    link = {"Name": "sales", "TargetTable": {"DatabaseName": "shop", "Name": "orders"}}
    lake.entries["shop"] = [link, spark_entry("events", "{}")]
    tables = await asyncio.to_thread(make_app().engines["db"].tables)
    assert {table.name for table in tables} == {"orders", "sales", "events"}
    stack = Deployment(**LAKE)
    assert not denied(stack, "BotRole", calls) | denied(stack, "SyncRole", calls)


async def test_a_query_may_be_stopped(make_app, lake, calls):
    running = asyncio.create_task(make_app().gate.run("SELECT id AS slow FROM orders", Caller()))
    await asyncio.to_thread(wait_until, lambda: lake.executions)
    running.cancel()
    await asyncio.wait([running])
    await asyncio.to_thread(wait_until, lambda: "athena:StopQueryExecution" in actions(set(calls)))
    assert not denied(Deployment(**LAKE), "BotRole", calls)


async def test_sync_and_search_are_allowed_their_calls(make_app, lake, setup_client, calls, monkeypatch):
    stack, s3 = Deployment(**LAKE), setup_client("s3")
    s3.create_bucket(Bucket="docs")
    s3.put_object(Bucket="docs", Key="db.shop.dropped.table.md", Body=b"")
    with KnowledgeBase(s3, "docs") as base:
        for service in ("BEDROCK_AGENT", "BEDROCK_AGENT_RUNTIME"):
            monkeypatch.setenv(f"AWS_ENDPOINT_URL_{service}", base.url)
        for name, value in stack.environment("SyncTask").items():
            monkeypatch.setenv(name, value)
        app = make_app(limits={"schema_tokens": 1})
        assert (await Sync(app.catalog_cache, app.knowledge, app.store, app.settings).run()).failures == []
        assert not denied(stack, "SyncRole", calls)
        publishing = {
            "s3:PutObject",
            "s3:DeleteObject",
            "bedrock:StartIngestionJob",
            "bedrock:GetIngestionJob",
        }
        assert publishing <= actions(denied(stack, "BotRole", calls))
        calls.clear()
        await (await app.knowledge.view()).search("orders", 1)
    assert "bedrock:Retrieve" in actions(calls)
    assert not denied(stack, "BotRole", calls)
    assert not denied(Deployment(**LAKE, Agent="runtime"), "RuntimeRole", calls)


async def test_redshift_is_allowed_its_calls(make_app, redshift, calls):
    executed = await make_app(db="redshift://analytics/dev").gate.run(COUNT, Caller())
    assert (executed.result.rows, "redshift-data:GetStatementResult" in actions(calls)) == ([[8]], True)
    assert not denied(Deployment(**REDSHIFT), "BotRole", calls)
    assert denied(Deployment(), "BotRole", calls) == calls


@pytest.mark.parametrize(("agent", "role"), [("runtime", "RuntimeRole"), ("classic-lambda", "LambdaRole")])
def test_hosted_parts_read_their_secrets(setup_client, calls, monkeypatch, agent, role):
    arn = setup_client("secretsmanager").create_secret(Name=agent, SecretString="postgresql://a:b@db/shop")[
        "ARN"
    ]
    monkeypatch.setenv("GENBI_DB", arn)
    resolve_secrets()
    assert os.environ["GENBI_DB"] == "postgresql://a:b@db/shop"
    stack = Deployment(**LAKE, Agent=agent, DbSecret=arn)
    assert (actions(calls), denied(stack, role, calls)) == ({"secretsmanager:GetSecretValue"}, set())
    assert stack.allows(
        role, "secretsmanager:GetSecretValue", f"arn:aws:secretsmanager:{HERE}:secret:state-AbCdEf"
    )
    assert not stack.allows(role, "secretsmanager:GetSecretValue", "slack")
    monkeypatch.setenv("GENBI_STATE", arn.replace(agent, "absent-secret"))
    with pytest.raises(ConfigError, match="the secret in GENBI_STATE"):
        resolve_secrets()


@pytest.mark.parametrize("agent", AGENTS)
def test_no_role_can_write_warehouse_data_or_read_more_than_is_named(agent):
    stack = Deployment(**LAKE, Agent=agent)
    reads = (
        "glue:Get",
        "glue:BatchGet",
        "s3:Get",
        "s3:List",
        "athena:Get",
        "athena:StartQuery",
        "athena:StopQuery",
    )
    for role in stack.of_type("AWS::IAM::Role"):
        for statement in stack.statements(role):
            assert statement.keys() <= {"Effect", "Action", "Resource", "Condition"}
            for action in listed(statement["Action"]):
                assert "*" not in action
                assert not action.startswith(("lambda:", "lakeformation:", "redshift", "sts:AssumeRole"))
                if action.startswith(("glue:", "s3:", "athena:")) and not action.startswith(reads):
                    buckets = {each.removesuffix("/*") for each in listed(statement["Resource"])}
                    assert buckets <= {"arn:aws:s3:::results", "arn:aws:s3:::docs"}, json.dumps(statement)
        assert not stack.allows(role, "s3:GetObject", "arn:aws:s3:::lake-private/1")
        assert not stack.allows(role, "glue:GetTable", f"arn:aws:glue:{HERE}:table/private/salaries")
        assert not stack.allows(
            role, "athena:StartQueryExecution", f"arn:aws:athena:{HERE}:workgroup/primary"
        )
    assert stack.allows("BotRole", "glue:GetTable", f"arn:aws:glue:{HERE}:table/mart_sales/orders")
    assert stack.allows("BotRole", "s3:GetObject", "arn:aws:s3:::other/1")

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from redis import Redis, RedisError

from agent_core.settings.limits import Limits
from agent_core.settings.models import DEFAULT_MODEL
from agent_core.settings.root import Settings
from bot.aws import lambda_package, sql_lambda
from bot.chat.platforms import open_platforms
from bot.wiring.app import App
from tests.bot.aws.stack import FOLDER, Deployment
from tests.servers.process import free_port, program, wait_until

ROOT = FOLDER.parents[1]
TEAMS = {"TeamsSecret": "teams", "TeamsCertificate": "certificate", "PublicSubnets": "c,d"}


def test_cfn_lint_passes():
    templates = [path for path in FOLDER.glob("*.yaml") if "openapi" not in path.name]
    lint = subprocess.run(
        [Path(sys.executable).with_name("cfn-lint"), "-t", *templates], capture_output=True, text=True
    )
    assert (lint.returncode, lint.stdout) == (0, "")


def test_with_slack_alone_nothing_comes_in():
    stack = Deployment()
    rules = [
        each
        for group in stack.of_type("AWS::EC2::SecurityGroup").values()
        for each in group.get("SecurityGroupIngress", ())
    ]
    assert [(rule["FromPort"], rule["SourceSecurityGroupId"]) for rule in rules] == [(6379, "Clients")]
    assert not stack.of_type("AWS::ElasticLoadBalancingV2::LoadBalancer")


def test_the_public_listener_passes_on_only_teams_messages():
    stack = Deployment(**TEAMS)
    (listener,) = stack.of_type("AWS::ElasticLoadBalancingV2::Listener").values()
    (rule,) = stack.of_type("AWS::ElasticLoadBalancingV2::ListenerRule").values()
    assert (listener["Protocol"], [each["Type"] for each in listener["DefaultActions"]]) == (
        "HTTPS",
        ["fixed-response"],
    )
    assert rule["Conditions"][0]["PathPatternConfig"]["Values"] == ["/api/messages"]


async def test_the_tasks_variables_are_those_that_the_bot_reads(monkeypatch):
    stack = Deployment(**TEAMS, KnowledgeBase="yes")
    secrets = [each["Name"] for each in stack.resources["BotTask"]["ContainerDefinitions"][0]["Secrets"]]
    made_up = {"SLACK_BOT_TOKEN": "xoxb-1", "SLACK_APP_TOKEN": "xapp-1", "GENBI_STATE": "rediss://cache"}
    for name in secrets:
        monkeypatch.setenv(name, made_up.get(name, "11111111-2222-3333-4444-555555555555"))
    for name, value in stack.environment("BotTask").items():
        monkeypatch.setenv(name, value)
    settings = Settings()
    assert (settings.model, settings.state, settings.sync.every_minutes) == (
        DEFAULT_MODEL,
        "rediss://cache",
        0,
    )
    assert settings.sync.knowledge_base.s3 == "s3://docs"
    for platform in (platforms := open_platforms(settings, App(settings).store)):
        await platform.close()
    assert [platform.name for platform in platforms] == ["slack", "teams"]


def test_state_is_kept_and_scans_are_capped():
    resources = Deployment().resources
    redis, workgroup = resources["Redis"], resources["Workgroup"]["WorkGroupConfiguration"]
    assert (
        redis["TransitEncryptionEnabled"]
        and redis["AtRestEncryptionEnabled"]
        and redis["SnapshotRetentionLimit"]
    )
    assert resources[redis["CacheParameterGroupName"]]["Properties"] == {"maxmemory-policy": "noeviction"}
    assert resources["Url"]["SecretString"].startswith("rediss://")
    assert workgroup["EnforceWorkGroupConfiguration"] and workgroup["BytesScannedCutoffPerQuery"]
    assert resources["BotTask"]["ContainerDefinitions"][0]["StopTimeout"] > Limits().drain_seconds


@pytest.mark.parametrize(("agent", "executor"), [("classic", "CustomControl"), ("classic-lambda", "Lambda")])
def test_the_classic_agents_action(agent, executor):
    resources = Deployment(Agent=agent, LambdaKey="sql.zip").resources
    assert list(resources["Agent"]["ActionGroups"][0]["ActionGroupExecutor"]) == [executor]
    assert ("Lambda" in resources) == (executor == "Lambda")
    assert (FOLDER / "execute-sql.openapi.yaml").stat().st_size <= 4096  # it is passed as a parameter


def test_the_lambda_is_set_up_for_its_package():
    function = Deployment(Agent="classic-lambda", LambdaKey="sql.zip").resources["Lambda"]
    assert function["Handler"] == f"{sql_lambda.__name__}.{sql_lambda.handler.__name__}"
    assert function["Runtime"] == f"python{lambda_package.PYTHON}"
    assert function["Timeout"] > Limits().query_seconds


def test_the_image_gets_every_package_and_asks_only_for_real_extras():
    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    copied = {
        name.replace("[e]", "e")
        for line in re.findall(r"^COPY (?!--)(.*)", dockerfile, re.M)
        for name in shlex.split(line)[:-1]
    }
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M))
    assert copied >= set(project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"])
    assert (
        set(re.search("EXTRAS=(.*)", dockerfile)[1].split(","))
        <= project["project"]["optional-dependencies"].keys()
    )


@pytest.fixture
def composed_redis(tmp_path):
    port, (_, *options) = (
        free_port(),
        yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]["redis"]["command"],
    )
    command = [
        program("redis-server", "apt-get install redis-server"),
        *options,
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(Redis("127.0.0.1", port).ping, ignoring=(RedisError,))
            yield f"redis://127.0.0.1:{port}"
        finally:
            server.kill()


async def test_redis_as_compose_starts_it_loses_nothing(make_app, composed_redis):
    assert await make_app(state=composed_redis).store.warnings() == []

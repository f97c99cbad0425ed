"""Settings: flags first, then `GENBI_*` variables, then `genbi.yaml`."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from agent_core.errors import ConfigError
from agent_core.knowledge.settings import SearchSettings, SyncSettings
from agent_core.managed.settings import BedrockSettings
from agent_core.section import Names, Section
from agent_core.yaml_file import YamlFile, describe

DEFAULT_MODEL = "bedrock:global.anthropic.claude-sonnet-5-5"
DEFAULT_STATE = "sqlite:///.genbi/state.db"
_FILE_URL = re.compile(r"(?P<scheme>(?:duckdb|sqlite|files):///)(?P<path>[^?]+)(?P<options>.*)")


class Role(Section):
    hide: Names = []
    mask: Names = []
    rows: dict[str, str] = {}
    open: Names = []

    @model_validator(mode="before")
    @classmethod
    def _empty_list_opens_nothing(cls, rules: Any) -> Any:
        """`open: []` lists no table. Read as an absent key, it would open them all."""
        listed = [rules[key] for key in ("open", "rows") if key in rules] if isinstance(rules, dict) else []
        return rules | {"hide": ["*"]} if listed and not any(listed) else rules


class Access(Section):
    roles: dict[str, Role] = {}
    channels: dict[str, str] = {}
    users: dict[str, str] = {}

    @model_validator(mode="after")
    def _roles_exist(self) -> Self:
        if unknown := {*self.channels.values(), *self.users.values()} - self.roles.keys():
            raise ValueError(f"no role is named {', '.join(sorted(unknown))}")
        return self

    @field_validator("channels", "users")
    @classmethod
    def _keys_are_ids(cls, roles: dict[str, str]) -> dict[str, str]:
        """A key that matches nobody would leave its audience with the `default` role."""
        for key in roles:
            if re.search(r"^[#@]|[\s,*]", key):
                raise ValueError(f"`{key}` must be one id, not a name, a list or a pattern")
        return roles


class Limits(Section):
    """Every budget and cap. docs/configuration.md explains each."""

    query_seconds: PositiveFloat = 60
    rows: PositiveInt = 10_000
    result_bytes: PositiveInt = 8_000_000
    cell_characters: PositiveInt = 10_000
    queries_at_once: PositiveInt = 8
    sql_characters: PositiveInt = 50_000
    question_characters: PositiveInt = 4_000
    question_seconds: PositiveFloat = 300
    model_calls: PositiveInt = 10
    question_tokens: PositiveInt = 200_000
    schema_tokens: PositiveInt = 5_000
    history_tokens: PositiveInt = 2_000
    questions_per_hour: PositiveInt = 120
    questions_at_once: PositiveInt = 64
    waiting_questions: PositiveInt = 5_000
    takeover_seconds: PositiveFloat = 20
    drain_seconds: PositiveFloat = 25
    request_bytes: PositiveInt = 1_000_000


class ReviewSettings(Section):
    channel: str = ""
    reviewers: Names = []


class Retention(Section):
    thread_days: PositiveFloat = 30
    chat_hours: PositiveFloat = 2
    audit_days: PositiveFloat = 400


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GENBI_", env_nested_delimiter="__", extra="forbid")

    db: str | dict[str, str] = {}
    model: str = DEFAULT_MODEL
    state: str = DEFAULT_STATE
    knowledge: Path | None = None
    access: Access | None = None
    unmask: Names = []
    review: ReviewSettings = ReviewSettings()
    candidates: Annotated[int, Field(ge=1, le=9)] = 1
    bedrock: BedrockSettings = BedrockSettings()
    functions: Names = []
    sync: SyncSettings = SyncSettings()
    search: SearchSettings = SearchSettings()
    limits: Limits = Limits()
    retention: Retention = Retention()
    timezone: ZoneInfo = ZoneInfo("UTC")
    currency: str = ""
    slack_api_url: str = "https://slack.com/api/"
    teams_service_url: str = "https://smba.trafficmanager.net/teams/"

    @field_validator("db")
    @classmethod
    def _source_names_are_words(cls, db: str | dict[str, str]) -> str | dict[str, str]:
        if isinstance(db, dict) and not all(name.isidentifier() for name in db):
            raise ValueError("a source's name may hold only letters, digits and underscores")
        return db

    @property
    def sources(self) -> dict[str, str]:
        """Each warehouse's URL, by name."""
        return {"db": self.db} if isinstance(self.db, str) else self.db


def is_embedded(model: str) -> bool:
    return model.partition(":")[0] == "local"


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    path = config or Path("genbi.yaml")
    file = YamlFile.read(path) if config or path.exists() else None
    written = (file and file.data) or {}
    if not isinstance(written, dict):
        raise ConfigError(f"{path}:1: expected settings such as `db: duckdb:///shop.duckdb`")
    from_file = _anchored({"state": DEFAULT_STATE, **written}, path.parent.resolve())
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings(**_merged(from_file, EnvSettingsSource(Settings)()) | given)
    except ValidationError as error:
        in_file = all(mistake["loc"][0] in written for mistake in error.errors())
        raise ConfigError(describe(error, file if in_file else None)) from error


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in over.items()
    }


def _anchored(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The file's settings, with relative paths made to follow the file."""

    def anchor(url: Any) -> Any:
        if isinstance(url, dict):
            return {name: anchor(each) for name, each in url.items()}
        if isinstance(url, str) and (match := _FILE_URL.fullmatch(url)):
            return f"{match['scheme']}{folder / Path(match['path']).expanduser()}{match['options']}"
        return url

    anchored = values | {key: anchor(values[key]) for key in ("db", "state") if key in values}
    if isinstance(values.get("knowledge"), str):
        anchored["knowledge"] = folder / Path(values["knowledge"]).expanduser()
    with suppress(KeyError, TypeError, AttributeError):  # validation names any mistake in the shape
        for catalog in values["sync"]["catalogs"].values():
            if "path" in catalog:
                catalog["path"] = folder / Path(catalog["path"]).expanduser()
    return anchored

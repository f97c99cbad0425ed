"""The `access` settings. docs/safety.md explains each."""

import re
from typing import Any, Self

from pydantic import field_validator, model_validator

from agent_core.common.section import Names, Section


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

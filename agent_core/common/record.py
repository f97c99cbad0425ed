"""The base class of everything that is stored: JSON that carries its own format version."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, model_validator

from agent_core.common.errors import Unavailable

Upgrade = Callable[[dict[str, Any]], dict[str, Any]]


class Record(BaseModel):
    """To change a record's shape, raise the default of its `format` and add a function to its `upgrades`.

    A new field with a default needs neither.
    """

    format: int = 1
    upgrades: ClassVar[Mapping[int, Upgrade]] = {}
    """For each earlier version, the function that turns its JSON into the next version's."""

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, data: Any) -> Any:
        current = cls.model_fields["format"].default
        version = data.get("format", current) if isinstance(data, dict) else current
        if version == current or not isinstance(version, int):
            return data
        if version > current:
            raise Unavailable("A newer genbi wrote this state. Upgrade genbi.")
        for step in range(version, current):
            if step not in cls.upgrades:
                raise ValueError(f"there is no format {step}")
            data = cls.upgrades[step](data)
        return data | {"format": current}

    @classmethod
    def load(cls, text: str) -> Self:
        return cls.model_validate_json(text)

    def dump(self) -> str:
        return self.model_dump_json()


def nest(data: dict[str, Any], key: str, fields: tuple[str, ...]) -> dict[str, Any]:
    """Moves the fields that describe a record's one query into a list under `key`. For upgrade functions."""
    moved = {name: data[name] for name in fields if name in data}
    if not data.get("sql"):
        return data
    return {name: value for name, value in data.items() if name not in moved} | {key: [moved]}

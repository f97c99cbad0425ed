"""The base of everything that is stored: JSON that carries its format version."""

from typing import Self

from pydantic import BaseModel, field_validator

from agent_core.common.errors import Unavailable

FORMAT = 1


class Record(BaseModel):
    format: int = FORMAT

    @field_validator("format")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version > FORMAT:
            raise Unavailable("A newer genbi wrote this state. Upgrade genbi.")
        return version

    @classmethod
    def load(cls, text: str) -> Self:
        return cls.model_validate_json(text)

    def dump(self) -> str:
        return self.model_dump_json()

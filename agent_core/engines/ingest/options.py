"""The options of a `files:` URL that say how its files are written."""

import codecs
from typing import Literal, Self

from pydantic import BaseModel, ValidationError, field_validator

from agent_core.common.errors import ConfigError


class FileOptions(BaseModel):
    encoding: str = "utf-8"
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["dmy", "mdy"] | None = None

    @field_validator("encoding")
    @classmethod
    def _require_codec(cls, name: str) -> str:
        try:
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError("name an encoding such as utf-8, utf-16, cp1252 or gbk") from None

    @classmethod
    def read(cls, source: str, options: dict[str, str]) -> Self:
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            mistake = error.errors()[0]
            raise ConfigError(f"`{mistake['loc'][0]}` in the URL of `{source}`: {mistake['msg']}.") from error

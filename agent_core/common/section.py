"""The base of each group of settings."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
"""A list, which may be written as its one item."""


class Section(BaseModel):
    # A misspelt key must not pass for an absent rule.
    model_config = ConfigDict(extra="forbid", frozen=True)

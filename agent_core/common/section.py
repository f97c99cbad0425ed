"""The base of each group of settings."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
"""A list of strings. A single string is read as a list of one."""


class Section(BaseModel):
    """A frozen group of settings that rejects unknown keys."""

    # Otherwise a misspelt key would silently drop a rule.
    model_config = ConfigDict(extra="forbid", frozen=True)

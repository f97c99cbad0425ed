"""The base class of the tools."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator
from pydantic.json_schema import GenerateJsonSchema

from agent_core.agent.run import AgentRun, Reply

Line = Annotated[str, BeforeValidator(lambda value: " ".join(str(value or "").split()))]
"""Text on one line. Null is read as empty."""


class Tool(BaseModel):
    """Something that a model may call. A subclass's own docstring and fields are what the model reads."""

    name: ClassVar[str]

    @classmethod
    def is_offered(cls, run: AgentRun) -> bool:
        return True

    @classmethod
    def parameters(cls) -> dict[str, Any]:
        """Returns the JSON schema of the arguments, without what repeats a name or the description."""
        schema = cls.model_json_schema(schema_generator=_UntitledFields)
        return {key: value for key, value in schema.items() if key not in ("title", "description")}

    @abstractmethod
    async def run(self, run: AgentRun) -> str | Reply:
        """Returns text for the model, or a reply that ends the question."""


class _UntitledFields(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

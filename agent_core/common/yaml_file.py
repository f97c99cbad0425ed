"""Reads hand-written YAML. Scalars stay strings until pydantic parses them, and errors give file and line."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from agent_core.common.errors import ConfigError

Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.CSafeLoader):
    # Guessing types would turn the country NO into false and the id 0123 into 83.
    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        # YAML lets the last of two equal keys win, which would silently drop a rule.
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"`{key.value}` is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


@dataclass(frozen=True)
class YamlFile:
    """A parsed YAML file, with the node tree that gives each value's line."""

    path: Path
    data: Any
    root: yaml.Node | None

    @classmethod
    def read(cls, path: Path) -> "YamlFile":
        try:
            loader = _Loader(path.read_bytes())
            root = loader.get_single_node()
            return cls(path, loader.construct_document(root) if root else None, root)
        except OSError as error:
            raise ConfigError(f"Can't read {path}: {error.strerror}.") from error
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise ConfigError(f"{path}:{line}: {error.problem}") from error
        except yaml.YAMLError as error:
            raise ConfigError(f"{path} isn't readable text. Save it as UTF-8.") from error

    def parse(self, model: type[Model]) -> Model:
        """Validates the data as `model`. Raises `ConfigError` with the line of each mistake."""
        try:
            return model.model_validate(self.data or {})
        except ValidationError as error:
            raise ConfigError(describe_errors(error, self)) from error

    def where(self, keys: Sequence[str | int]) -> str:
        """Returns `file:line` of the value at the key path, or of its deepest ancestor that exists."""
        node, line = self.root, 0
        for key in keys:
            if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
                node = node.value[key]
                line = node.start_mark.line
            elif isinstance(node, yaml.MappingNode):
                for name, value in node.value:
                    if name.value == key:
                        node, line = value, name.start_mark.line
        return f"{self.path}:{line + 1}"


def describe_errors(error: ValidationError, file: YamlFile | None = None) -> str:
    """Formats a validation error, one line per mistake. Values are left out, as they may be secrets."""
    lines = []
    for mistake in error.errors():
        problem = "unknown key" if mistake["type"] == "extra_forbidden" else mistake["msg"]
        parts = [
            file.where(mistake["loc"]) if file else "",
            ".".join(map(str, mistake["loc"])),
            problem.removeprefix("Value error, "),
        ]
        lines.append(": ".join(filter(None, parts)))
    return "\n".join(lines)

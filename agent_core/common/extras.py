"""Imports modules that need an optional dependency."""

from importlib import import_module
from types import ModuleType

from agent_core.common.errors import ConfigError


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that needs an optional dependency, or say how to install that."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ConfigError(
            f"This needs genbi's `{extra}` extra ({error.name} is missing). "
            f'In the genbi checkout, run: pip install ".[{extra}]"'
        ) from error

"""Imports modules that need an optional dependency."""

from importlib import import_module
from types import ModuleType

from agent_core.common.errors import ConfigError


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports a module that needs an extra. Raises `ConfigError` with the install command if it can't."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ConfigError(
            f"This needs genbi's `{extra}` extra ({error.name} is missing). "
            f'In the genbi checkout, run: pip install ".[{extra}]"'
        ) from error

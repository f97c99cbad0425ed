# The names that other packages may import. `__init__.py` loads each at its first use.
from .action import PATH, ActionResult, Attributes, execute_sql, properties_of
from .classic import classic_instructions
from .mailbox import ResultMailbox
from .runtime_wire import RunSnapshot, RuntimeEvent, RuntimeRequest

__all__ = [
    "PATH",
    "ActionResult",
    "Attributes",
    "ResultMailbox",
    "RunSnapshot",
    "RuntimeEvent",
    "RuntimeRequest",
    "classic_instructions",
    "execute_sql",
    "properties_of",
]

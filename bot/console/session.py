"""Who is looking at a page, and with which roles."""

from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase

from agent_core.common.errors import Refused
from agent_core.sql.policy import Policy
from agent_core.types.question import Caller
from bot.console.backend import Backend
from bot.wiring.app import App
from handlers.contract import Identity
from handlers.delivery.audience import Audiences

PLACE = "console"
# Not `str.lower`, under which some other letters turn into ASCII and would pass for another's address.
_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


@dataclass(frozen=True)
class Session:
    backend: Backend
    caller: Caller
    is_reviewer: bool

    @property
    def app(self) -> App:
        return self.backend.app

    @property
    def policy(self) -> Policy:
        return self.backend.run(self.app.gate.policy(self.caller.roles))


def operator_session(backend: Backend) -> Session:
    return Session(backend, Caller(place=PLACE), is_reviewer=True)


def signed_in_session(backend: Backend, email: str, own_domains: frozenset[str]) -> Session:
    """With the roles that the person would have in a private chat."""
    settings, email = backend.app.settings, email.translate(_LOWER)

    def is_theirs(name: str) -> bool:
        return name.translate(_LOWER) == email

    person = next(filter(is_theirs, settings.access.users if settings.access else ()), email)
    identity = Identity(outsider=email.rpartition("@")[2] not in own_domains)
    roles = Audiences(settings.access, {}).in_private(person, identity)
    if roles is None:
        raise Refused(f"The data team hasn't given {email} access to the data yet. Please ask them.")
    return Session(backend, Caller(person, PLACE, roles), any(map(is_theirs, settings.review.reviewers)))

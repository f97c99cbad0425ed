"""The person who is viewing a page, and their roles."""

from dataclasses import dataclass

from agent_core import Caller, Policy
from bot.console.backend import Backend
from bot.wiring.app import App
from handlers.delivery.audience import fold_account
from handlers.service import ChatService

PLACE = "console"


@dataclass(frozen=True)
class Session:
    """The viewer of a page, with access to the backend."""

    backend: Backend
    caller: Caller
    is_reviewer: bool

    @property
    def app(self) -> App:
        return self.backend.app

    @property
    def service(self) -> ChatService:
        return self.backend.app.service

    @property
    def policy(self) -> Policy:
        return self.backend.run(self.app.gate.policy(self.caller.roles))


def operator_session(backend: Backend) -> Session:
    return Session(backend, Caller(place=PLACE), is_reviewer=True)


def signed_in_session(backend: Backend, email: str, own_domains: frozenset[str]) -> Session:
    """Returns a session with the roles that the person would have in a private chat."""
    service, email = backend.app.service, fold_account(email)
    is_outsider = email.rpartition("@")[2] not in own_domains
    person, roles = service.audiences.of_account(email, outsider=is_outsider)
    return Session(backend, Caller(person, PLACE, roles), service.reviews.is_reviewer_account(email))

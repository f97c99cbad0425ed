"""Decides which roles apply to a person in a place. Everyone who can read the reply counts, not only the asker."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase

from agent_core import Access, GenbiError, Refused
from handlers.contract import Identity, Place, Surface, Undeliverable

_NO_ROLE = "The data team hasn't given {} access to the data yet. Please ask them."
_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def fold_account(email: str) -> str:
    """Lowers ASCII letters only. `str.lower` turns some other letters into ASCII, and so into another's address."""
    return email.translate(_ASCII_LOWER)


@dataclass(frozen=True)
class Audience:
    """The roles that apply to everyone who can read a reply."""

    roles: tuple[str, ...] = ()
    refusal: str = ""
    """Set if nothing may be shown."""
    more_in_private: bool = False
    """The asker could see more in a private chat."""
    timezone: str = ""


class Audiences:
    """Works out audiences from the access settings and what the platform knows of a person."""

    def __init__(self, access: Access | None, surfaces: Mapping[str, Surface]) -> None:
        self._access = access
        self._surfaces = surfaces

    async def of(self, person: str, place: Place) -> Audience:
        """Returns the audience of a reply to this person in this place."""
        try:
            identity = await self._surfaces[place.surface].identify(person, place)
        except Undeliverable as error:
            return Audience(refusal=f"I can't check who reads here, so I can't answer. {error}")
        own = self._private_roles(person, identity)
        try:
            roles = self._roles(person, place, identity)
        except Refused as refusal:
            return Audience(refusal=str(refusal), more_in_private=own is not None and not place.private)
        more = own is not None and any(self._restricts(role) for role in set(roles) - set(own))
        return Audience(roles, more_in_private=more, timezone=identity.timezone)

    async def of_channel(self, place: Place) -> Audience:
        """Returns the audience of a post that nobody there asked for, such as a review card."""
        try:
            shared = await self._surfaces[place.surface].is_shared(place)
            return Audience(self._channel_roles(place.channel, shared))
        except GenbiError as error:
            return Audience(refusal=str(error))

    def of_account(self, email: str, *, outsider: bool) -> tuple[str, tuple[str, ...]]:
        """Returns the name and the roles of a signed-in person, as in a private chat. Raises `Refused`."""
        users = self._access.users if self._access else ()
        person = next((name for name in users if fold_account(name) == email), email)
        roles = self._private_roles(person, Identity(outsider=outsider))
        if roles is None:
            raise Refused(_NO_ROLE.format(email))
        return person, roles

    def _roles(self, person: str, place: Place, identity: Identity) -> tuple[str, ...]:
        users = self._access.users if self._access else {}
        if identity.outsider and person not in users:
            raise Refused("Sorry, I can't answer guests or people from other organisations.")
        if place.private:
            roles = self._private_roles(person, identity)
            if roles is None:
                raise Refused(_NO_ROLE.format("you"))
        else:
            roles = self._channel_roles(place.channel, identity.shared_place)
        return tuple(sorted({*roles, *([users[person]] if person in users else [])}))

    def _channel_roles(self, channel: str, shared: bool) -> tuple[str, ...]:
        named = self._access.channels.get(channel) if self._access else None
        if shared and named is None:
            raise Refused("Sorry, I don't share data in channels that other organisations can read.")
        roles = self._named_or_default(named) if self._access else ()
        if roles is None:
            raise Refused(_NO_ROLE.format("this channel"))
        return roles

    def _private_roles(self, person: str, identity: Identity) -> tuple[str, ...] | None:
        named = self._access.users.get(person) if self._access else None
        if identity.outsider and not named:
            return None
        return self._named_or_default(named) if self._access else ()

    def _named_or_default(self, role: str | None) -> tuple[str, ...] | None:
        if role is not None:
            return (role,)
        return ("default",) if self._access and "default" in self._access.roles else None

    def _restricts(self, role: str) -> bool:
        return bool(self._access and self._access.roles[role].model_dump(exclude_defaults=True))

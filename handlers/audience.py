"""Which roles apply to a person in a place. Everyone who can read the reply counts, not only the asker."""

from collections.abc import Mapping
from dataclasses import dataclass

from agent_core.errors import Refused
from agent_core.settings import Access
from handlers.chat import Identity, Place, Surface, Undeliverable


@dataclass(frozen=True)
class Audience:
    roles: tuple[str, ...] = ()
    refusal: str = ""
    """Set if nothing may be shown."""
    more_in_private: bool = False
    timezone: str = ""


class Audiences:
    def __init__(self, access: Access | None, surfaces: Mapping[str, Surface]) -> None:
        self._access = access
        self._surfaces = surfaces

    async def of(self, person: str, place: Place) -> Audience:
        try:
            identity = await self._surfaces[place.surface].identify(person, place)
        except Undeliverable as error:
            return Audience(refusal=f"I can't check who reads here, so I can't answer. {error}")
        own = self.in_private(person, identity)
        try:
            roles = self._roles(person, place, identity)
        except Refused as refusal:
            return Audience(refusal=str(refusal), more_in_private=own is not None and not place.private)
        more = own is not None and any(self._restricts(role) for role in set(roles) - set(own))
        return Audience(roles, more_in_private=more, timezone=identity.timezone)

    def of_channel(self, channel: str) -> tuple[str, ...] | None:
        """None where no role fits, so that nothing may be shown."""
        if not self._access:
            return ()
        return self._named_or_default(self._access.channels.get(channel))

    def _roles(self, person: str, place: Place, identity: Identity) -> tuple[str, ...]:
        users, channels = (self._access.users, self._access.channels) if self._access else ({}, {})
        if identity.outsider and person not in users:
            raise Refused("Sorry, I can't answer guests or people from other organisations.")
        if identity.shared_place and not place.private and place.channel not in channels:
            raise Refused("Sorry, I don't share data in channels that other organisations can read.")
        roles = self.in_private(person, identity) if place.private else self.of_channel(place.channel)
        if roles is None:
            who = "you" if place.private else "this channel"
            raise Refused(f"The data team hasn't given {who} access to the data yet. Please ask them.")
        return tuple(sorted({*roles, *([users[person]] if person in users else [])}))

    def in_private(self, person: str, identity: Identity) -> tuple[str, ...] | None:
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

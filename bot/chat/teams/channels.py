"""Finds a Teams channel's type: standard, private or shared."""

from agent_core import Store
from bot.chat.teams.address import Address
from bot.chat.teams.connector import Connector, TeamsRefusal

_KEY = "teams_channels"


class ChannelTypes:
    """Looks up channel types. Teams lists channels only by team, so each channel's team is stored."""

    def __init__(self, store: Store, connector: Connector) -> None:
        self._store = store
        self._connector = connector
        self._remembered: set[tuple[str, str]] = set()

    async def remember(self, address: Address) -> None:
        """Stores the team and type that an activity gave for its channel."""
        channel = address.place.channel
        if address.in_channel and address.team and (channel, address.channel_type) not in self._remembered:
            await self._store.put(_KEY, {channel: address.model_dump_json()})
            self._remembered.add((channel, address.channel_type))

    async def type_of(self, address: Address) -> str | None:
        """Returns the channel's type, or None if Teams doesn't tell it."""
        if address.channel_type:
            return address.channel_type
        if address.team:
            return await self._listed_type(address, address.team)
        return await self._type_from_earlier_activities(address)

    async def _type_from_earlier_activities(self, address: Address) -> str | None:
        """Finds the type of a channel that is known only by its id, as the review channel is."""
        stored = await self._store.read(_KEY)
        known = {channel: Address.model_validate_json(text) for channel, text in stored.items()}
        if earlier := known.get(address.place.channel):
            return await self.type_of(earlier)
        for team in sorted({each.team for each in known.values()}):
            try:
                found = await self._listed_type(address, team)
            except TeamsRefusal:  # the bot has left that team
                continue
            if found:
                await self.remember(address.model_copy(update={"team": team}))
                return found
        return None

    async def _listed_type(self, address: Address, team: str) -> str | None:
        listing = await self._connector.call("GET", address.service_url, "teams", team, "conversations")
        types = {each["id"]: each.get("type") or "standard" for each in listing.get("conversations", ())}
        return types.get(address.place.channel)

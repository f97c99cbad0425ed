"""Converts between a Teams conversation's address and a `Place`."""

from typing import Self

from pydantic import BaseModel

from handlers.contract import Place

NAME = "teams"


class Address(BaseModel):
    """What is needed to post to a Teams conversation. It is stored in `Place.address`."""

    service_url: str
    conversation: str
    """In a channel, the channel's id and then `;messageid=` with the thread's."""
    in_channel: bool = False
    team: str = ""
    channel_type: str = ""
    only_reader: str = ""
    """In a personal chat, the id of its one person. Otherwise empty."""

    @classmethod
    def of(cls, place: Place) -> Self:
        return cls.model_validate(place.address)

    @property
    def place(self) -> Place:
        channel, _, thread = self.conversation.partition(";")
        return Place(
            surface=NAME,
            channel=channel,
            thread=thread,
            private=bool(self.only_reader),
            threaded=self.in_channel,
            address=self.model_dump(),
        )

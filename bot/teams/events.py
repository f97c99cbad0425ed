"""Turns Teams' messages, likes and file consents into the handlers' own."""

from contextlib import suppress

from agent_core.errors import GenbiError, Refused
from bot.teams.activity import Activity
from bot.teams.address import NAME
from bot.teams.files import Consent
from bot.teams.surface import TeamsSurface
from handlers.chat import Card, Message, message_id
from handlers.desk import Desk


async def on_message(activity: Activity, desk: Desk) -> None:
    if activity.sender.role == "bot":
        return
    message = Message(
        id=message_id(NAME, activity.conversation.id, activity.id),
        place=activity.place,
        person=activity.person,
        text=activity.typed,
        timezone=activity.timezone,
    )
    if message.place.private or activity.recipient.id in activity.mentioned:
        await desk.intake.accept(message)
    elif message.place.threaded:
        await desk.intake.overhear(message, to_someone_else=bool(activity.mentioned))


async def on_reaction(activity: Activity, desk: Desk) -> None:
    """Teams reports only its classic reactions to a bot, and those have no thumbs down."""
    for added, reactions in ((False, activity.reactions_removed), (True, activity.reactions_added)):
        if activity.reply_to_id and any(reaction.type == "like" for reaction in reactions):
            with suppress(Refused):
                await desk.buttons.react(
                    activity.person, activity.place, activity.reply_to_id, up=True, added=added
                )


async def on_consent(activity: Activity, consent: Consent, desk: Desk, surface: TeamsSurface) -> None:
    try:
        await surface.settle_consent(
            activity.person, activity.place, consent, desk.buttons.require_file_visible
        )
    except GenbiError as error:
        await surface.post(activity.place, Card(consent.context.file, f"The file wasn't saved. {error}"))

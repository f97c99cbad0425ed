"""The one check that comes before anything made from the data is shown in a chat or to a reviewer."""

from collections.abc import Collection

from agent_core import Gate, Refused
from handlers.delivery.audience import Audience

_MORE_ACCESS = "That answer was made with more access than you have here."


async def require_visible(gate: Gate, audience: Audience, made_under: Collection[str] | None) -> None:
    """Raises `Refused` unless the audience may see content that was made under these `Policy.marks`.

    `made_under` is None only for a reply that was just written for this audience's roles and ran no query.
    Any other error, such as rules that can't be loaded, also means that the content must not be shown.
    """
    if audience.refusal:
        raise Refused(audience.refusal)
    if made_under is None:
        return
    policy = await gate.policy(audience.roles)
    if not policy.may_see(made_under):
        raise Refused(_MORE_ACCESS)

"""Keeps inbox entries that can't be parsed, so that they neither block the inbox nor get lost."""

import logging
from hashlib import sha256

from pydantic import ValidationError

from agent_core import Store, Unavailable
from handlers.contract import Job, load_job
from handlers.telemetry import UNANSWERED

log = logging.getLogger(__name__)

UNREADABLE = "unreadable_messages"
# How long a job in a newer format is left for a replica that can read it.
NEWER_FORMAT_SECONDS = 5


class NewerFormat(Unavailable):
    """A newer genbi wrote the job, so it must stay in the inbox."""


async def parse_or_keep(stored: bytes, store: Store) -> Job | None:
    """Parses a job. A damaged one is copied to the map `UNREADABLE`, and gives None.

    Raises `NewerFormat` for a message that a newer genbi wrote.
    """
    try:
        return load_job(stored.decode())
    except Unavailable as error:
        log.warning("%s", error)
        raise NewerFormat(str(error)) from None
    except (ValidationError, UnicodeDecodeError):
        digest = sha256(stored).hexdigest()[:16]
    await store.put(UNREADABLE, {digest: stored.decode(errors="backslashreplace")})
    log.error("An inbox entry can't be read. It is kept in the state as %s, under `%s`.", digest, UNREADABLE)
    UNANSWERED.labels("unreadable").inc()
    return None

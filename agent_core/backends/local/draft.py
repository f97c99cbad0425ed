"""Reads the SQL out of the model's reply, and measures how unsure the model was."""

import re
from itertools import accumulate

from agent_core.backends.local.model import Completion

# Forced to write a SELECT, the model would answer a request to change data with one. So it may start another
# statement, which is declined. Without its code fence and its own ending, it pads the query.
REPLY_PATTERN = r"(```sql\n)?(SELECT\s[^;`]+(;|```)?|UPDATE|DELETE|INSERT|DROP|ALTER)"
_MAX_SURPRISAL = 7.0
_WRAPPING = re.compile(r"```(sql)?|;|<\|\w+\|>")
_ALIAS = re.compile(r"\WAS\W\w+", re.IGNORECASE | re.ASCII)


def draft_sql(completion: Completion) -> str:
    return _WRAPPING.sub("", completion.text).strip()


def is_confident(completion: Completion) -> bool:
    """Whether the reply is whole, and its tokens' summed negative log-probability is low.

    The opening and the aliases don't count, as they can be written many ways.
    """
    text = "".join(token for token, _ in completion.tokens)
    ignored = {position for alias in _ALIAS.finditer(text) for position in range(*alias.span())}
    ignored |= set(range(text.find("SELECT") + len("SELECT")))
    ends = accumulate(len(token) for token, _ in completion.tokens)
    scored = zip(ends, completion.tokens, strict=True)
    surprisal = -sum(logprob for end, (_, logprob) in scored if end - 1 not in ignored)
    return not completion.is_truncated and surprisal <= _MAX_SURPRISAL

"""Words the reply to a question that needs a model when none is set."""

import re

from agent_core.agent.run import RunContext
from agent_core.common.text import CJK, clip
from agent_core.language.tokens import normalize

_WORDS_NAMED = 4
_LONGEST_WORD = 40


async def explain_decline(context: RunContext) -> str:
    """Returns a reply that names the words that weren't understood, and offers questions that work."""
    question, trusted_queries = context.question, context.trusted_queries
    say = context.say
    lines = [say("reply.no_model")]
    if unclear := await trusted_queries.unclear_words(question, context.turns):
        quoted = [
            f"“{clip(each, _LONGEST_WORD)}”" for each in _as_typed(unclear, question.text)[:_WORDS_NAMED]
        ]
        lines[0] += say("space") + say("reply.unclear", words=say("comma").join(quoted))
    if suggestions := await trusted_queries.suggestions(question.text):
        lines += ["", say("reply.try"), *(f"• {suggestion}" for suggestion in suggestions)]
    return "\n".join(lines)


def _as_typed(words: list[str], text: str) -> list[str]:
    """Returns the normalized words as the text spells them, with neighbouring Chinese characters joined."""
    spellings = {normalize(word): word for word in re.findall(r"[\w'’]+", text)}
    typed: list[str] = []
    for word in words:
        if typed and CJK.match(word) and CJK.match(typed[-1]) and typed[-1] + word in text:
            typed[-1] += word
        else:
            typed.append(spellings.get(word, word))
    return typed

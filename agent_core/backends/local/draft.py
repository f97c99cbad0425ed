"""One query that the model wrote, and what came of mending and running it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from sqlglot import exp
from sqlglot.errors import SqlglotError

from agent_core.backends.local.mend import mended
from agent_core.backends.local.model import Completion
from agent_core.backends.local.request import Request
from agent_core.backends.local.suspicion import suspicions
from agent_core.common.errors import QueryFailed, Refused
from agent_core.sql.gate import Executed
from agent_core.types.answer import Step

# Allowed to write a change, the model shows that one was asked for; the gate would never run it.
# Denied its fence, its line breaks or its own ending, it pads the query instead.
SHAPE = r"(```sql\n)?(SELECT\s[^;`]+(;|```)?|UPDATE|DELETE|INSERT|DROP|ALTER)"
_MOST_DOUBT = 7.0  # set on the tuning questions
_WRAPPING = re.compile(r"```(sql)?|;|<\|\w+\|>")
_ALIAS = re.compile(r"\WAS\W\w+", re.IGNORECASE | re.ASCII)


@dataclass
class Draft:
    completion: Completion
    prompted: str
    """The question with its hints and examples."""
    objections: list[str] = field(default_factory=list)

    @property
    def sql(self) -> str:
        return _WRAPPING.sub("", self.completion.text).strip()

    @property
    def changes_data(self) -> bool:
        return not self.sql.startswith("SELECT")

    @cached_property
    def issue(self) -> float:
        """The summed negative log-probability of its tokens, but for those that only open it or name a column."""
        tokens = self.completion.tokens
        whole = "".join(text for text, _ in tokens)
        idle = {at for alias in _ALIAS.finditer(whole) for at in range(*alias.span())}
        idle |= set(range(whole.find("SELECT") + len("SELECT")))
        ends = accumulate(len(text) for text, _ in tokens)
        return -sum(logprob for end, (_, logprob) in zip(ends, tokens, strict=True) if end - 1 not in idle)

    async def run(self, request: Request) -> Executed | None:
        """None where it can't be trusted. `objections` then holds what the model could act on."""
        run, sql = request.run, self.sql
        run.state.steps.append(Step(kind="reasoning", text="The model's draft, before mending", sql=sql))
        # Cut short, it may still parse, without its last filter.
        if self.completion.is_truncated or self.issue > _MOST_DOUBT:
            run.state.steps.append(Step(kind="check", text="The model hesitated too much."))
            return None
        try:
            tree = await mended(sql, request)
            if issues := suspicions(tree, request, self.prompted):
                run.state.steps += [Step(kind="check", text=text) for text in issues]
                self.objections = issues
                return None
            executed = await run.execute(tree.sql(request.dialect))
        except SqlglotError:
            return None
        except (Refused, QueryFailed) as error:
            self.objections = [str(error)]
            return None
        checked = await run.check(executed)
        self.objections = [issue.advice for issue in checked if issue.kind != "empty" or _may_miss_rows(tree)]
        return None if self.objections else executed


def _may_miss_rows(tree: exp.Expr) -> bool:
    """With no text to misspell and no join to get wrong, an empty result is an answer."""
    return bool(tree.find(exp.Join, exp.Subquery)) or any(
        each.is_string for each in tree.find_all(exp.Literal)
    )

"""The team's rules, terms and pages, as a prompt shows them to one audience."""

from collections import Counter
from collections.abc import Collection, Iterable
from math import log

from agent_core.common.text import clip, estimate_tokens
from agent_core.knowledge.redactor import Redactor
from agent_core.knowledge.team import Passage, TeamKnowledge
from agent_core.language.words import keywords

_TOKEN_BUDGET = 1_200


class Guidance:
    """Selects the team's rules, terms and pages for one audience's prompts.

    Rules are always sent. Terms and pages are too if they all fit the budget; otherwise the relevant ones are
    chosen for each question.
    """

    def __init__(self, team: TeamKnowledge, redactor: Redactor, dialects: Collection[str]) -> None:
        self.withheld: list[str] = []
        self._redactor = redactor
        rules = self._allowed(rule for rule in team.rules if rule.dialect in ("", *dialects))
        terms = {
            name: Passage(f"{name}: {text}", team.origins.get(("terms", name), name))
            for name, text in team.terms.items()
        }
        self._terms = {name: team.terms[name] for name, term in terms.items() if self._allowed([term])}
        self._term_words = {name: set(keywords(name)) for name in self._terms}
        passages = [*(terms[name].text for name in self._terms), *self._allowed(team.pages)]
        fits = sum(map(estimate_tokens, passages)) <= _TOKEN_BUDGET
        sections = [_bullet_list("The team's rules", rules)]
        if fits:
            sections.append(_bullet_list("The team's terms and notes", passages))
        self.stable = "\n\n".join(filter(None, sections))
        """The text that is sent with every question."""
        self._on_demand = {} if fits else {text: set(keywords(text)) for text in passages}
        self._frequency = Counter(word for words in self._on_demand.values() for word in words)

    def definitions(self, question: str) -> list[str]:
        """Returns the definitions of the team's terms that the question uses."""
        asked = set(keywords(question))
        return [self._terms[name] for name, words in self._term_words.items() if words and words <= asked]

    def relevant(self, question: str) -> str:
        """Returns the terms and pages relevant to the question. Empty if `stable` already holds them all."""
        asked, definitions = set(keywords(question)), tuple(self.definitions(question))
        scores = {
            text: (text.endswith(definitions), sum(map(self._idf, words & asked)))
            for text, words in self._on_demand.items()
            if words & asked
        }
        chosen, remaining = [], _TOKEN_BUDGET
        for text in sorted(scores, key=scores.__getitem__, reverse=True):
            shown = clip(text, _TOKEN_BUDGET)
            if estimate_tokens(shown) <= remaining:
                chosen.append(shown)
                remaining -= estimate_tokens(shown)
        return _bullet_list("The team's terms and notes", chosen)

    def _idf(self, word: str) -> float:
        return log(1 + len(self._on_demand) / self._frequency[word])

    def _allowed(self, passages: Iterable[Passage]) -> list[str]:
        """Returns the texts that name nothing hidden, and records the others in `withheld`."""
        allowed = []
        for passage in passages:
            if secret := self._redactor.named_in(passage.text):
                self.withheld.append(f"{passage.origin}: names `{secret}`")
            else:
                allowed.append(f"In {passage.dialect}: {passage.text}" if passage.dialect else passage.text)
        return allowed


def _bullet_list(title: str, texts: list[str]) -> str:
    return "\n- ".join([f"{title}:", *(text.strip() for text in texts)]) if texts else ""

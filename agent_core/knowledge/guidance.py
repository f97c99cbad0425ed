"""The team's rules, terms and pages, as a prompt shows them to one audience."""

from collections import Counter
from collections.abc import Collection, Iterable
from math import log

from agent_core.common.text import clip, estimate_tokens
from agent_core.knowledge.redactor import Redactor
from agent_core.knowledge.team import Passage, TeamKnowledge
from agent_core.language.words import keywords

_TOKENS = 1_200


class Guidance:
    """Rules are always sent. So are terms and pages, until they outgrow the budget and must be chosen."""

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
        fits = sum(map(estimate_tokens, passages)) <= _TOKENS
        self.stable = "\n\n".join(
            filter(
                None,
                [_listed("The team's rules", rules), _listed("The team's terms and notes", passages) * fits],
            )
        )
        self._on_demand = {} if fits else {text: set(keywords(text)) for text in passages}
        self._frequency = Counter(word for words in self._on_demand.values() for word in words)

    def meanings(self, question: str) -> list[str]:
        """What the terms in the question stand for."""
        asked = set(keywords(question))
        return [self._terms[name] for name, words in self._term_words.items() if words and words <= asked]

    def relevant(self, question: str) -> str:
        """The terms and pages that bear on the question, unless `stable` holds them all."""
        asked, meanings = set(keywords(question)), tuple(self.meanings(question))
        scores = {
            text: (text.endswith(meanings), sum(map(self._rarity, words & asked)))
            for text, words in self._on_demand.items()
            if words & asked
        }
        chosen, left = [], _TOKENS
        for text in sorted(scores, key=scores.__getitem__, reverse=True):
            shown = clip(text, _TOKENS)
            if estimate_tokens(shown) <= left:
                chosen.append(shown)
                left -= estimate_tokens(shown)
        return _listed("The team's terms and notes", chosen)

    def _rarity(self, word: str) -> float:
        return log(1 + len(self._on_demand) / self._frequency[word])

    def _allowed(self, passages: Iterable[Passage]) -> list[str]:
        allowed = []
        for passage in passages:
            if secret := self._redactor.named_in(passage.text):
                self.withheld.append(f"{passage.origin}: names `{secret}`")
            else:
                allowed.append(f"In {passage.dialect}: {passage.text}" if passage.dialect else passage.text)
        return allowed


def _listed(title: str, texts: list[str]) -> str:
    return "\n- ".join([f"{title}:", *(text.strip() for text in texts)]) if texts else ""

"""Asks a Bedrock Knowledge Base which tables a question is about.

Its documents know nothing of roles, so only the tables' keys are taken from it, never its text.
"""

import logging
import time
from functools import cached_property
from typing import Any

from agent_core.settings.catalogs import KnowledgeBaseSettings

log = logging.getLogger(__name__)

TABLE_ATTRIBUTE = "genbi_table"
_LONGEST_QUERY = 20_000
_MOST_RESULTS = 100
_REST_SECONDS = 60


class KnowledgeBase:
    def __init__(self, settings: KnowledgeBaseSettings) -> None:
        self._settings = settings
        self._resting_until = 0.0

    def table_keys(self, question: str) -> list[str]:
        """Best first. None while it is failing, as search can go on by words."""
        from botocore.exceptions import BotoCoreError, ClientError

        if time.monotonic() < self._resting_until or not question.strip():
            return []
        kind = "managedSearchConfiguration" if self._settings.managed else "vectorSearchConfiguration"
        try:
            results = self._client.retrieve(
                knowledgeBaseId=self._settings.id,
                retrievalQuery={"text": question[:_LONGEST_QUERY]},
                retrievalConfiguration={kind: {"numberOfResults": _MOST_RESULTS}},
            )["retrievalResults"]
        except (BotoCoreError, ClientError) as error:
            log.warning("Search goes by words alone, as the Knowledge Base failed: %s", error)
            self._resting_until = time.monotonic() + _REST_SECONDS
            return []
        keys = (result.get("metadata", {}).get(TABLE_ATTRIBUTE) for result in results)
        return list(dict.fromkeys(key for key in keys if isinstance(key, str)))

    @cached_property
    def _client(self) -> Any:
        import boto3
        from botocore.config import Config

        config = Config(
            connect_timeout=3, read_timeout=10, retries={"mode": "standard", "total_max_attempts": 2}
        )
        return boto3.Session().client("bedrock-agent-runtime", self._settings.region, config=config)

"""Asks a Bedrock Knowledge Base which tables a question is about.

Its documents know nothing of roles, so only the tables' keys are taken from it, never its text.
"""

import logging
import time
from functools import cached_property
from typing import Any

from agent_core.common.aws import ClientOptions, create_client
from agent_core.settings.catalogs import KnowledgeBaseSettings

log = logging.getLogger(__name__)

TABLE_ATTRIBUTE = "genbi_table"
_MAX_QUERY_CHARACTERS = 20_000
_MAX_RESULTS = 100
_RETRY_SECONDS = 60


class KnowledgeBase:
    """Retrieves table keys from a Bedrock Knowledge Base."""

    def __init__(self, settings: KnowledgeBaseSettings) -> None:
        self._settings = settings
        self._retry_at = 0.0

    def table_keys(self, question: str) -> list[str]:
        """Returns the keys of the matching tables, best first.

        Returns an empty list for a minute after a failure, and search then uses words alone.
        """
        from botocore.exceptions import BotoCoreError, ClientError

        if time.monotonic() < self._retry_at or not question.strip():
            return []
        kind = "managedSearchConfiguration" if self._settings.managed else "vectorSearchConfiguration"
        try:
            results = self._client.retrieve(
                knowledgeBaseId=self._settings.id,
                retrievalQuery={"text": question[:_MAX_QUERY_CHARACTERS]},
                retrievalConfiguration={kind: {"numberOfResults": _MAX_RESULTS}},
            )["retrievalResults"]
        except (BotoCoreError, ClientError) as error:
            log.warning("Search goes by words alone, as the Knowledge Base failed: %s", error)
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            return []
        keys = (result.get("metadata", {}).get(TABLE_ATTRIBUTE) for result in results)
        return list(dict.fromkeys(key for key in keys if isinstance(key, str)))

    @cached_property
    def _client(self) -> Any:
        options = ClientOptions(connect_timeout=3, read_timeout=10, attempts=2)
        return create_client("bedrock-agent-runtime", options, region=self._settings.region)

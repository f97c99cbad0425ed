"""The `sync` and `search` settings."""

from agent_core.section import Section


class SyncSettings(Section):
    pass


class SearchSettings(Section):
    pass

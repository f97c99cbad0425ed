"""The `sync` and `search` settings. docs/sync.md and docs/search.md explain each."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from agent_core.common.section import Names, Section


class CatalogSettings(Section):
    """The settings that every external catalog has."""

    source: str = ""
    """The warehouse under `db` that queries these tables. Needed only where there are several."""


class MetastoreSettings(CatalogSettings):
    """The settings that every external catalog but dbt has."""

    catalog: str = ""
    """The warehouse's name for this catalog, where it isn't the connection's own."""
    add_tables: bool = False
    """Whether queries may read its tables in schemas that the warehouse doesn't list."""


class GlueSettings(MetastoreSettings):
    """An AWS Glue Data Catalog."""

    type: Literal["glue"]
    region: str | None = None
    catalog_id: str | None = None


class HiveSettings(MetastoreSettings):
    """A Hive Metastore."""

    type: Literal["hive"]
    host: str
    port: PositiveInt = 9083


class UnitySettings(MetastoreSettings):
    """A Unity Catalog."""

    type: Literal["unity"]
    url: str = Field(pattern="^https?://")
    name: str
    token_variable: str = "DATABRICKS_TOKEN"


class IcebergSettings(MetastoreSettings):
    """An Iceberg REST catalog, such as Polaris."""

    type: Literal["polaris", "iceberg"]
    url: str = Field(pattern="^https?://")
    warehouse: str = ""
    prefix: str = ""
    """Only for a server that doesn't give its own."""
    realm: str = ""
    scope: str = "PRINCIPAL_ROLE:ALL"
    credential_variable: str = "ICEBERG_CREDENTIAL"
    token_variable: str = "ICEBERG_TOKEN"


class DbtSettings(CatalogSettings):
    """A dbt project or manifest."""

    type: Literal["dbt"]
    path: Path


AnyCatalog = Annotated[
    GlueSettings | HiveSettings | UnitySettings | IcebergSettings | DbtSettings, Field(discriminator="type")
]


class KnowledgeBaseSettings(Section):
    """The Bedrock Knowledge Base that table documents are published to."""

    id: str
    data_source: str
    s3: str = Field(pattern="^s3://[^/]+")
    region: str | None = None
    managed: bool = False
    retrieve: bool = True
    """Whether search asks the Knowledge Base, rather than the built-in index."""


class SyncSettings(Section):
    """Which catalogs and tables are synced, and how often."""

    catalogs: dict[str, AnyCatalog] = {}
    include: Names = []
    exclude: Names = []
    every_minutes: NonNegativeFloat = 60
    schema_seconds: NonNegativeFloat = 300
    sample_tables: NonNegativeInt = 200
    knowledge_base: KnowledgeBaseSettings | None = None


class SearchSettings(Section):
    """How tables and stored values are found for a question."""

    tables: PositiveInt = 20
    embeddings: str = "Xenova/all-MiniLM-L6-v2"
    values: bool = True
    values_hours: PositiveFloat = 12
    wait_seconds: NonNegativeFloat = 2
    """How long a question waits for a listing, samples or embeddings that it could do without."""

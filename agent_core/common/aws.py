"""Creates AWS sessions and clients. boto3 is slow to import, so it loads at the first call."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class ClientOptions:
    """A client's timeouts in seconds, its attempts per call including the first, and its pool size."""

    connect_timeout: float
    read_timeout: float
    attempts: int
    connections: int = 10

    def to_botocore(self) -> Any:
        from botocore.config import Config

        return Config(
            connect_timeout=self.connect_timeout,
            read_timeout=self.read_timeout,
            max_pool_connections=self.connections,
            retries={"mode": "standard", "total_max_attempts": self.attempts},
        )


def create_session(region: str | None = None, profile: str | None = None) -> Any:
    """Returns a new boto3 session. The default one isn't safe to share between threads."""
    import boto3

    return boto3.Session(region_name=region, profile_name=profile)


def create_client(
    service: str, options: ClientOptions | None = None, *, region: str | None = None, session: Any = None
) -> Any:
    """Returns a client for the service. Without `options`, botocore's defaults apply."""
    config = options.to_botocore() if options else None
    return (session or create_session()).client(service, region, config=config)

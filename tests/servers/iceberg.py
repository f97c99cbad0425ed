"""A real Iceberg REST catalog: SeaweedFS's, with one table bucket named `lake`."""

from contextlib import contextmanager

import boto3
import requests
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.servers.isolated import INSTALL, isolated
from tests.servers.process import program, wait_until


@contextmanager
def iceberg_catalog(folder):
    """Yields its URL."""
    command = [
        *(program("weed", INSTALL, "/opt/genbi-test/iceberg/bin"), "mini", f"-dir={folder}"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port=8333", "-s3.port.iceberg=8181"),
        *("-webdav=false", "-admin.ui=false", "-master.telemetry=false"),
    ]
    with isolated(command, [8333, 8181], folder) as (s3_port, port):
        once = Config(retries={"total_max_attempts": 1})
        tables = boto3.client("s3tables", endpoint_url=f"http://127.0.0.1:{s3_port}", config=once)
        wait_until(lambda: tables.create_table_bucket(name="lake"), ignoring=(BotoCoreError, ClientError))
        wait_until(lambda: requests.get(f"http://127.0.0.1:{port}/v1/config", timeout=5).ok)
        yield f"http://127.0.0.1:{port}"

"""A real Hive Metastore, from the jars that ship with Spark."""

import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from pymetastore.metastore import HMS
from thrift.Thrift import TException

from tests.servers.isolated import INSTALL, isolated
from tests.servers.process import program, wait_until

JARS = Path("/opt/genbi-test/hive/pyspark/jars")


@contextmanager
def hive_metastore(folder):
    """Yields its port."""
    if not JARS.is_dir():
        pytest.skip(f"The Hive Metastore isn't installed: {INSTALL}")
    settings = {
        "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
        "datanucleus.schema.autoCreateAll": "true",
        "datanucleus.connectionPoolingType": "None",
        "hive.metastore.schema.verification": "false",
        "hive.metastore.warehouse.dir": f"file://{folder}/warehouse",
    }
    properties = (
        f"<property><name>{key}</name><value>{value}</value></property>" for key, value in settings.items()
    )
    (folder / "hive-site.xml").write_text(f"<configuration>{''.join(properties)}</configuration>")
    (folder / "log4j2.properties").write_text("rootLogger.level = error\n")
    command = [
        program("java", INSTALL),
        *("-Xmx512m", "-XX:TieredStopAtLevel=1", f"-Dlog4j.configurationFile={folder}/log4j2.properties"),
        *("-cp", f"{folder}:{JARS}/*", "org.apache.hadoop.hive.metastore.HiveMetaStore", "-p", 9083),
    ]
    with isolated(command, [9083], folder) as (port,):

        def databases():
            time.sleep(0.3)  # each attempt starts two processes, which slow the JVM's start
            with HMS.create("127.0.0.1", port) as metastore:
                return metastore.list_databases()

        wait_until(databases, 240, ignoring=(TException, OSError))
        yield port

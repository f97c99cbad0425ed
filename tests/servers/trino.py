import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import trino

from tests.servers.process import free_port, program, wait_until

HOME = Path("/opt/genbi-test/trino")


class TrinoServer:
    """Its catalogs are `memory`, `hive` (on files, for partitions) and `tpch`. It has no access control."""

    def __init__(self, folder):
        install = f"micromamba create -p {HOME} -c conda-forge trino-server"
        launcher = program(str(HOME / "opt/trino-server/bin/launcher"), install)
        self.port = free_port()
        self._command = [launcher, "run", "--etc-dir", folder / "etc", "--data-dir", folder / "data"]
        files = {
            "config.properties": f"""coordinator=true node-scheduler.include-coordinator=true plugin.dir={folder}/plugin
                http-server.http.port={self.port} discovery.uri=http://127.0.0.1:{self.port}
                http-server.log.enabled=false task.concurrency=1 query.max-history=1000""",
            "node.properties": "node.environment=test node.id=n1 node.bind-ip=127.0.0.1 node.internal-address=127.0.0.1",
            "jvm.config": "-server -Xmx1G -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djdk.attach.allowAttachSelf=true",
            "catalog/memory.properties": "connector.name=memory",
            "catalog/tpch.properties": "connector.name=tpch",
            "catalog/hive.properties": f"connector.name=hive hive.metastore=file hive.metastore.catalog.dir=file://{folder}/hive",
        }
        (folder / "etc/catalog").mkdir(parents=True)
        for name, settings in files.items():
            (folder / "etc" / name).write_text("\n".join(settings.split()))
        (folder / "plugin").mkdir()
        for name in ("memory", "hive", "tpch"):
            (folder / "plugin" / name).symlink_to(HOME / "opt/trino-server/plugin" / name)
        self._path = os.pathsep.join(
            [str(HOME / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
        )

    def __enter__(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(self._command, env=os.environ | {"PATH": self._path}, **quiet)
        try:
            wait_until(
                lambda: self.run("SELECT count(*) FROM tpch.tiny.nation"),
                240,
                (trino.exceptions.Error, trino.exceptions.HttpError),
            )
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def url(self, path="memory/shop"):
        return f"trino://genbi@127.0.0.1:{self.port}/{path}"

    def connect(self, catalog="memory", schema="shop", **options):
        return trino.dbapi.connect(
            "127.0.0.1", self.port, "admin", catalog=catalog, schema=schema, timezone="UTC", **options
        )

    def run(self, script, schema="shop"):
        with closing(self.connect(schema=schema)) as db:
            return [db.cursor().execute(sql).fetchall() for sql in script.split(";") if sql.strip()][-1]

    def running(self, words):
        sql = f"""SELECT 1 FROM system.runtime.queries WHERE state NOT IN ('FINISHED', 'FAILED')
            AND query LIKE '%{words}%' AND query NOT LIKE '%system.runtime%'"""
        return bool(self.run(sql))

import getpass
import subprocess

import pymysql
from pymysql.constants import CLIENT

from tests.servers.process import free_port, program, wait_until


class MySQLServer:
    """`root` logs in with no password."""

    def __init__(self, folder):
        self.port = free_port()
        common = ["--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder}/data"]
        initialise, serve = self._commands(common)
        subprocess.run(initialise, check=True, capture_output=True)
        self._command = [
            *serve,
            *("--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={folder}/socket"),
            *(
                "--character-set-server=utf8mb4",
                "--default-time-zone=+00:00",
                "--innodb-flush-log-at-trx-commit=0",
            ),
        ]

    def __enter__(self):
        self._process = subprocess.Popen(self._command, stderr=subprocess.DEVNULL)
        wait_until(lambda: self.run("SELECT 1"), ignoring=(pymysql.Error,))
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def url(self, database, login="root"):
        return f"mysql://{login}@127.0.0.1:{self.port}/{database}"

    def run(self, sql, database=None):
        options = {"database": database, "autocommit": True, "client_flag": CLIENT.MULTI_STATEMENTS}
        with (
            pymysql.connect(host="127.0.0.1", port=self.port, user="root", **options) as db,
            db.cursor() as cursor,
        ):
            cursor.execute(sql)
            return list(cursor.fetchall())

    def running(self, words):
        sql = f"SELECT 1 FROM information_schema.processlist WHERE id <> connection_id() AND info LIKE '%{words}%'"
        return bool(self.run(sql))

    def _commands(self, common):
        install = "micromamba create -p /opt/genbi-test/mysql -c conda-forge mysql-server"
        mysqld = program("/opt/genbi-test/mysql/bin/mysqld", install)
        lean = ["--skip-log-bin", "--performance-schema=OFF", "--innodb-flush-method=nosync"]
        return [mysqld, *common, *lean, "--initialize-insecure"], [mysqld, *common, *lean, "--mysqlx=OFF"]


class MariaDBServer(MySQLServer):
    def _commands(self, common):
        install = "apt-get install mariadb-server-core mariadb-client-core"
        options = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        return [program("mariadb-install-db", install), *common, *options], [
            program("mariadbd", install, "/usr/sbin"),
            *common,
        ]

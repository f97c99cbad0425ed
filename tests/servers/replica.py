"""`genbi serve` as a real process."""

import json
import os
import subprocess
import sys
from pathlib import Path

import requests

from tests.servers.process import free_port, wait_until

_GENBI = [Path(sys.executable).with_name("genbi")]
_GENBI_FOR_TEAMS = [sys.executable, "-m", "tests.servers.genbi_for_teams"]


class Replica:
    def __init__(self, folder, settings, environment):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.log = folder / f"{port}.log"
        config = folder / f"{port}.yaml"
        config.write_text(json.dumps(settings, default=str))
        genbi = _GENBI_FOR_TEAMS if "MICROSOFT_APP_ID" in environment else _GENBI
        command = [*genbi, "serve", "--config", config, "--port", str(port)]
        environment = os.environ | environment | {"PYTHONPATH": str(Path(__file__).parents[2])}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=environment, stderr=log, cwd=folder)

    def __enter__(self):
        def listening():
            assert self.process.poll() is None, self.log.read_text()
            return self.health()

        wait_until(listening, 120)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def health(self, route="healthz"):
        return requests.get(f"{self.url}/{route}", timeout=30).status_code

    def metric(self, name):
        lines = requests.get(f"{self.url}/metrics", timeout=30).text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith((f"{name} ", f"{name}{{")))

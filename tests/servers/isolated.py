"""Runs a server that listens on every interface in a network namespace that has only loopback."""

import os
import shlex
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.servers.process import free_port, program

INSTALL = "sudo bash .ci/install/catalogs.sh"


@contextmanager
def isolated(command, ports, folder):
    """Yields a port on this side's loopback for each of the server's. Unix sockets bridge the two."""
    socat, ip = (program(name, INSTALL, "/usr/sbin") for name in ("socat", "ip"))
    outer = [free_port() for _ in ports]
    with TemporaryDirectory() as sockets, (Path(folder) / "server.log").open("w") as log:
        inside = [f"{ip} link set lo up;"]
        inside += [
            f"{socat} UNIX-LISTEN:{sockets}/{port},fork TCP:127.0.0.1:{port},nodelay &" for port in ports
        ]
        inside += [f"exec {shlex.join(map(str, command))}"]
        script = [
            f"{socat} TCP-LISTEN:{mine},bind=127.0.0.1,fork,nodelay UNIX-CONNECT:{sockets}/{its} &"
            for mine, its in zip(outer, ports, strict=True)
        ]
        script += [f"exec unshare --map-root-user --net sh -c {shlex.quote(' '.join(inside))}"]
        server = subprocess.Popen(
            ["sh", "-c", " ".join(script)],
            cwd=folder,
            env={"PATH": os.environ["PATH"], "HOME": str(folder)},
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            yield outer
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()

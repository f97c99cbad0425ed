"""Starts real servers on loopback for the tests."""

import shutil
import socket
import time

import pytest


def program(name, install, path=None):
    """The program's path. Without it the test is skipped, with the command that installs it."""
    return (
        shutil.which(name)
        or shutil.which(name, path=path)
        or pytest.skip(f"{name} isn't installed: {install}")
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(check, seconds=60, ignoring=(OSError,)):
    """The first true value that `check` gives."""
    deadline, last = time.monotonic() + seconds, None
    while time.monotonic() < deadline:
        try:
            if value := check():
                return value
        except ignoring as error:
            last = error
        time.sleep(0.02)
    raise TimeoutError(f"Still waiting after {seconds} s") from last

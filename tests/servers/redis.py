import subprocess

import redis

from tests.servers.process import free_port, program, wait_until


class RedisServer:
    def __init__(self, folder, *options):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self._command = [
            program("redis-server", "apt-get install redis-server"),
            *(
                "--bind",
                "127.0.0.1",
                "--port",
                str(self.port),
                "--dir",
                folder,
                "--save",
                "",
                "--appendonly",
                "yes",
            ),
            *options,
        ]

    def __enter__(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        with redis.Redis.from_url(self.url) as client:
            wait_until(client.ping, ignoring=(redis.RedisError,))
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def signal(self, number):
        self._process.send_signal(number)

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()

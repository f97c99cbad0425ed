"""Frames AWS event streams, after checking each event against botocore's model of the service."""

import base64
import json
import struct
from functools import cache
from zlib import crc32

import botocore.session
from aiohttp import web
from botocore.validate import validate_parameters

ERROR_MESSAGE = "arn:aws:iam::123456789012:role/private is in trouble"


@cache
def _shape(service, name):
    return botocore.session.get_session().get_service_model(service).shape_for(name)


class EventStream:
    def __init__(self, request, service, shape):
        self._request, self._shape = request, _shape(service, shape)
        self.response = web.StreamResponse(headers={"Content-Type": "application/vnd.amazon.eventstream"})

    async def send(self, kind, payload):
        validate_parameters(payload, self._shape.members[kind])
        await self._write(_frame({":message-type": "event", ":event-type": kind}, payload))

    async def fail(self, kind):
        """As AWS does, after HTTP 200."""
        assert self._shape.members[kind].metadata["exception"]
        message = {"message": ERROR_MESSAGE}
        await self._write(_frame({":message-type": "exception", ":exception-type": kind}, message))

    async def drop(self):
        """The connection breaks in the middle of a frame."""
        await self._write(_frame({":message-type": "event"}, {})[:20])
        self._request.transport.close()

    async def _write(self, data):
        await self.response.prepare(self._request)
        for part in (data[:7], data[7:]):  # the network respects no frame's bounds
            await self.response.write(part)


def _frame(headers, payload):
    head = b"".join(
        struct.pack("!B", len(name)) + name.encode() + struct.pack("!BH", 7, len(value)) + value.encode()
        for name, value in (headers | {":content-type": "application/json"}).items()
    )
    body = json.dumps(payload, default=lambda blob: base64.b64encode(blob).decode()).encode()
    prelude = struct.pack("!II", 16 + len(head) + len(body), len(head))
    message = prelude + struct.pack("!I", crc32(prelude)) + head + body
    return message + struct.pack("!I", crc32(message))

"""Sets up a server's JSON logs and its traces."""

import json
import logging
import os
import re
import traceback
from datetime import UTC, datetime

from opentelemetry import trace

from agent_core import import_extra
from handlers.telemetry import question_id

_SECRET = re.compile(
    r"\bx(?:ox.|app)-[\w-]+|(?<=://)[^/\s:@]*:[^\s@]+(?=@)|(?<=Bearer )\S+|(?<=ticket=)[^&\s]+"
)
_OWN_PACKAGES = ("agent_core", "bot", "handlers", "metadata_sync")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "question_id": question_id.get(),
            "message": _SECRET.sub("***", record.getMessage()),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # Where it was raised, and not its message, which may quote a row.
            line["error"] = "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])
        return json.dumps({key: value for key, value in line.items() if value})


def start_logging() -> None:
    """Logs JSON lines to stderr. Libraries log only warnings and errors: below that, some print requests."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in _OWN_PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)


def start_tracing() -> None:
    """Exports OpenTelemetry traces if an OTLP endpoint is set in the environment."""
    if os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"):
        os.environ.setdefault("OTEL_SERVICE_NAME", "genbi")
        exporter = import_extra(
            "opentelemetry.exporter.otlp.proto.http.trace_exporter", "tracing"
        ).OTLPSpanExporter()
        provider = import_extra("opentelemetry.sdk.trace", "tracing").TracerProvider()
        provider.add_span_processor(
            import_extra("opentelemetry.sdk.trace.export", "tracing").BatchSpanProcessor(exporter)
        )
        trace.set_tracer_provider(provider)

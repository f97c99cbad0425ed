from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from agent_core import ClientOptions, create_client

AWS_ERRORS = (BotoCoreError, ClientError)
CALLS_AT_ONCE = 16


def aws_client(service: str, region: str | None) -> Any:
    options = ClientOptions(connect_timeout=10, read_timeout=60, attempts=5, connections=CALLS_AT_ONCE)
    return create_client(service, options, region=region)


def error_code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code", ""))

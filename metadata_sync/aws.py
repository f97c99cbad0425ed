from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

AWS_ERRORS = (BotoCoreError, ClientError)
CALLS_AT_ONCE = 16


def aws_client(service: str, region: str | None) -> Any:
    config = Config(
        connect_timeout=10,
        read_timeout=60,
        max_pool_connections=CALLS_AT_ONCE,
        retries={"mode": "standard", "total_max_attempts": 5},
    )
    return boto3.Session().client(service, region, config=config)


def error_code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code", ""))

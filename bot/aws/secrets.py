"""Reads settings from Secrets Manager. ECS does that itself; Lambda and AgentCore don't."""

import os
import re

from botocore.exceptions import BotoCoreError, ClientError

from agent_core import ConfigError, create_client

_SECRET_ARN = re.compile(r"arn:[\w-]+:secretsmanager:(?P<region>[a-z0-9-]+):")


def resolve_secrets() -> None:
    """Replaces each `GENBI_*` variable that is a secret's ARN with the secret."""
    for name, value in list(os.environ.items()):
        if name.startswith("GENBI_") and (arn := _SECRET_ARN.match(value)):
            try:
                client = create_client("secretsmanager", region=arn["region"])
                os.environ[name] = client.get_secret_value(SecretId=value)["SecretString"]
            except (BotoCoreError, ClientError) as error:
                raise ConfigError(
                    f"Can't read the secret in {name}. Check its ARN, and allow secretsmanager:GetSecretValue."
                ) from error

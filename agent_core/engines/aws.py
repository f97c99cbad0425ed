"""The base of the Athena and Redshift engines: AWS sessions and error messages."""

from typing import Any

from botocore import exceptions

from agent_core.common.aws import ClientOptions, create_session
from agent_core.common.errors import Unavailable
from agent_core.engines.address import WarehouseUrl
from agent_core.engines.base import CONNECT_SECONDS, Engine
from agent_core.types.catalog import Source

CLIENT_OPTIONS = ClientOptions(connect_timeout=CONNECT_SECONDS, read_timeout=30, attempts=4, connections=64)
OPTIONS = ("region", "profile", "schemas")
ERRORS = (exceptions.BotoCoreError, exceptions.ClientError)
_BAD_CREDENTIALS = ("UnrecognizedClient", "ExpiredToken", "InvalidSignature", "InvalidClientTokenId")
_BUSY = ("Throttling", "TooManyRequests", "ActiveSessionsExceeded", "ActiveStatementsExceeded")


class AwsEngine(Engine):
    def __init__(self, source: Source, address: WarehouseUrl) -> None:
        super().__init__(source)
        self._address = address

    def _session(self) -> Any:
        options = self._address.options
        return create_session(options.get("region"), options.get("profile"))

    def _explain_aws_error(self, error: BaseException) -> Unavailable:
        return self._unavailable(*_cause_and_remedy(error), error)


def _cause_and_remedy(error: BaseException) -> tuple[str, str]:
    if isinstance(error, exceptions.NoRegionError):
        return "has no AWS region", "Add ?region=… to its URL, or set AWS_DEFAULT_REGION."
    if isinstance(error, exceptions.ConnectionError | exceptions.HTTPClientError):
        return "can't be reached", "Check the network and the region in `db`."
    if isinstance(error, exceptions.ParamValidationError):
        return "has a name in its URL that AWS doesn't accept", "Check `db`."
    if not isinstance(error, exceptions.ClientError):
        return "has no usable AWS credentials", "Set AWS_PROFILE or AWS_ACCESS_KEY_ID, or attach a role."
    code, message = (error.response.get("Error", {}).get(key, "") for key in ("Code", "Message"))
    if code.startswith(_BAD_CREDENTIALS):
        return "rejected the AWS credentials, which are wrong or expired", "Renew them and ask again."
    if code.startswith("AccessDenied"):
        return f"denied {error.operation_name}", "Allow that action in genbi's IAM policy."
    if code.startswith(_BUSY):
        return "is running too many queries", "Ask again in a minute, or raise its quota."
    first_line = message.partition("\n")[0].rstrip(".")
    return f"refused {error.operation_name}: {first_line or code}", "Check `db`."

"""The IAM action and resources that AWS checks for each call that boto3 makes."""

from tests.bot.aws.stack import HERE

_S3_ACTIONS = {"ListObjectsV2": "ListBucket", "DeleteObjects": "DeleteObject"}


def needed(service, operation, request):
    """Pairs of action and resource. A call of a new kind fails here, until someone has thought about it."""
    rule = {
        "athena": _athena,
        "bedrock": _bedrock,
        "bedrock-agentcore": _agentcore,
        "glue": _glue,
        "redshift-data": _redshift,
        "s3": _s3,
        "secretsmanager": lambda operation, request: [(f"secretsmanager:{operation}", request["SecretId"])],
    }[service]
    return set(rule(operation, request))


def _athena(operation, request):
    yield f"athena:{operation}", f"arn:aws:athena:{HERE}:workgroup/{request.get('WorkGroup', 'Analytics')}"
    if operation == "StartQueryExecution":  # Athena reads and writes with its caller's rights
        yield from _glue("GetTable", {"DatabaseName": request["QueryExecutionContext"]["Database"]})
        yield from [("s3:ListBucket", "arn:aws:s3:::lake"), ("s3:GetObject", "arn:aws:s3:::lake/orders/1")]
        yield from [
            ("s3:GetBucketLocation", "arn:aws:s3:::results"),
            ("s3:PutObject", "arn:aws:s3:::results/1"),
        ]
    if operation == "GetQueryResults":
        yield "s3:GetObject", "arn:aws:s3:::results/1"


def _glue(operation, request):
    resources = ["catalog"]
    if database := request.get("DatabaseName"):
        resources += [f"database/{database}", f"table/{database}/orders"]
    return [(f"glue:{operation}", f"arn:aws:glue:{HERE}:{each}") for each in resources]


def _redshift(operation, request):
    if "WorkgroupName" not in request:
        return [(f"redshift-data:{operation}", "*")]
    workgroup = f"arn:aws:redshift-serverless:{HERE}:workgroup/{request['WorkgroupName']}"
    return [(f"redshift-data:{operation}", workgroup), ("redshift-serverless:GetCredentials", workgroup)]


def _bedrock(operation, request):
    own = f"arn:aws:bedrock:{HERE}"
    if operation == "InvokeAgent":
        yield "bedrock:InvokeAgent", f"{own}:agent-alias/{request['agentId']}/{request['agentAliasId']}"
    elif operation == "Converse":
        profile = request["modelId"]
        yield "bedrock:InvokeModel", f"{own}:project/default"
        if profile.startswith("arn:"):
            yield "bedrock:InvokeModel", profile
        else:
            yield "bedrock:InvokeModel", f"{own}:inference-profile/{profile}"
            yield "bedrock:InvokeModel", f"arn:aws:bedrock:::foundation-model/{profile.partition('.')[2]}"
        if guardrail := request.get("guardrailConfig"):
            yield "bedrock:ApplyGuardrail", f"{own}:guardrail/{guardrail['guardrailIdentifier']}"
    else:
        yield f"bedrock:{operation}", f"{own}:knowledge-base/{request['knowledgeBaseId']}"


def _agentcore(operation, request):
    arn = request.get("harnessArn") or request["agentRuntimeArn"]
    return [(f"bedrock-agentcore:{action}", arn) for action in (operation, "InvokeAgentRuntime")]


def _s3(operation, request):
    objects = request.get("Delete", {}).get("Objects") or [request]
    paths = ["/".join(filter(None, (request["Bucket"], each.get("Key")))) for each in objects]
    return [(f"s3:{_S3_ACTIONS.get(operation, operation)}", f"arn:aws:s3:::{path}") for path in paths]

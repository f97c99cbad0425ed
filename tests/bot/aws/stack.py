"""Works out what deploy/aws/stack.yaml would create, nested stacks included, and what each role may do."""

import re
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from cfnlint.decode import cfn_yaml

from tests.doubles.agentcore import HARNESS, RUNTIME
from tests.doubles.classic_agent import AGENT, ALIAS
from tests.doubles.knowledge_base import DATA_SOURCE, ID

FOLDER = Path(__file__).parents[3] / "deploy/aws"
HERE = "us-east-1:123456789012"
_NOTHING = object()
_PSEUDO = {
    "AWS::Partition": "aws",
    "AWS::Region": "us-east-1",
    "AWS::AccountId": "123456789012",
    "AWS::NoValue": _NOTHING,
}
# What AWS would assign. Anything else stands for itself, by its logical name.
_ASSIGNED = {
    "Workgroup": "Analytics",
    "Results": "results",
    "Results.Arn": "arn:aws:s3:::results",
    "Documents": "docs",
    "Documents.Arn": "arn:aws:s3:::docs",
    "Url": f"arn:aws:secretsmanager:{HERE}:secret:state-AbCdEf",
    "Base": ID,
    "Base.KnowledgeBaseArn": f"arn:aws:bedrock:{HERE}:knowledge-base/{ID}",
    "Source.DataSourceId": DATA_SOURCE,
    "Agent": AGENT,
    "Alias.AgentAliasId": ALIAS,
    "Alias.AgentAliasArn": f"arn:aws:bedrock:{HERE}:agent-alias/{AGENT}/{ALIAS}",
    "Runtime.AgentRuntimeArn": RUNTIME,
    "Harness.Arn": HARNESS,
}
_REQUIRED = {"Image": "genbi", "VpcId": "vpc-1", "PrivateSubnets": "a,b", "SlackSecret": "slack"}


class Deployment:
    def __init__(self, **parameters):
        self.resources = {}
        """The properties of each, by its logical name."""
        self.types = {}
        _Stack("stack.yaml", _REQUIRED | parameters, self)

    def of_type(self, kind):
        return {name: self.resources[name] for name in self.resources if self.types[name] == kind}

    def statements(self, role):
        """Those of AWS's own policies, for starting a task or a function, are left out."""
        role = self.resources[role]
        attached = [
            self.resources[name] for name in role.get("ManagedPolicyArns", ()) if ":aws:policy/" not in name
        ]
        return [
            each
            for policy in attached + role.get("Policies", [])
            for each in policy["PolicyDocument"]["Statement"]
        ]

    def allows(self, role, action, resource):
        return any(
            statement["Effect"] == "Allow"
            and any(fnmatchcase(action, pattern) for pattern in listed(statement["Action"]))
            and any(fnmatchcase(resource, pattern) for pattern in listed(statement["Resource"]))
            for statement in self.statements(role)
        )

    def environment(self, task):
        (container,) = self.resources[task]["ContainerDefinitions"]
        return {each["Name"]: each["Value"] for each in container["Environment"]}


def listed(value):
    return value if isinstance(value, list) else [value]


@cache
def _template(name):
    return cfn_yaml.load(str(FOLDER / name))


class _Stack:
    def __init__(self, file, given, deployment):
        self._template, self._deployment, self._nested = _template(file), deployment, {}
        declared = self._template["Parameters"]
        assert given.keys() <= declared.keys()
        self._names = dict(_PSEUDO)
        for name, parameter in declared.items():
            value = given[name] if name in given else parameter["Default"]
            self._names[name] = value.split(",") if "List" in parameter["Type"] else value
        for name, resource in self._template["Resources"].items():
            if self._exists(resource):
                self._create(name, resource)
        outputs = self._template["Outputs"].items()
        self.outputs = {name: self._value(each["Value"]) for name, each in outputs if self._exists(each)}

    def _create(self, name, resource):
        properties = self._value(resource.get("Properties", {}))
        if resource["Type"] == "AWS::CloudFormation::Stack":
            self._nested[name] = _Stack(properties["TemplateURL"], properties["Parameters"], self._deployment)
        else:
            assert name not in self._deployment.resources
            self._deployment.resources[name], self._deployment.types[name] = properties, resource["Type"]

    def _exists(self, part):
        return "Condition" not in part or self._holds(part["Condition"])

    def _holds(self, condition):
        return self._value(self._template["Conditions"][condition])

    def _lookup(self, name):
        if name in self._names:
            return self._names[name]
        resource, _, attribute = name.partition(".")
        assert self._exists(self._template["Resources"][resource])
        if resource in self._nested:
            return self._nested[resource].outputs[attribute.removeprefix("Outputs.")]
        return _ASSIGNED.get(name, name)

    def _value(self, node):
        if isinstance(node, list):
            return [value for value in map(self._value, node) if value is not _NOTHING]
        if not isinstance(node, dict):
            return node
        if len(node) == 1 and re.fullmatch("Ref|Condition|Fn::.*", function := next(iter(node))):
            return self._call(function.removeprefix("Fn::"), node[function])
        return {key: value for key in node if (value := self._value(node[key])) is not _NOTHING}

    def _call(self, function, argument):
        if function == "If":
            return self._value(argument[1 if self._holds(argument[0]) else 2])
        return {
            "Ref": self._lookup,
            "GetAtt": lambda *path: self._lookup(".".join(path)),
            "Condition": self._holds,
            "Equals": lambda one, other: one == other,
            "Not": lambda value: not value,
            "Or": lambda *values: any(values),
            "Join": lambda separator, parts: separator.join(parts),
            "Split": lambda separator, text: text.split(separator),
            "Sub": lambda text, own=(): re.sub(
                r"\$\{(.+?)\}", lambda name: own[name[1]] if name[1] in own else self._lookup(name[1]), text
            ),
        }[function](*listed(self._value(argument)))

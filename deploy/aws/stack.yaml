AWSTemplateFormatVersion: "2010-09-09"
Description: genbi on ECS Fargate. docs/aws.md has the steps.

Metadata:
  cfn-lint: {config: {ignore_checks: [W3002]}}  # `aws cloudformation package` uploads the nested templates

Parameters:
  Name:
    Type: String
    Default: genbi
    AllowedPattern: "[a-z][a-z0-9]{2,19}"
    Description: Names the Athena workgroup, the agent and the Knowledge Base.
  Image: {Type: String, Description: "The bot's image in ECR, built for linux/arm64."}
  Replicas: {Type: Number, Default: 2, MinValue: 0}
  VpcId: {Type: AWS::EC2::VPC::Id}
  PrivateSubnets: {Type: List<AWS::EC2::Subnet::Id>, Description: "In two or more zones, with a NAT route."}
  SlackSecret: {Type: String, Default: "", Description: ARN. JSON with SLACK_BOT_TOKEN and SLACK_APP_TOKEN.}
  TeamsSecret: {Type: String, Default: "", Description: "ARN. JSON with MICROSOFT_APP_ID, _PASSWORD and _TENANT_ID."}
  TeamsCertificate: {Type: String, Default: "", Description: The ARN of an ACM certificate for the bot's domain.}
  PublicSubnets: {Type: String, Default: "", Description: "For Teams: two or more, with commas."}
  GlueDatabases: {Type: String, Default: "", Description: "What Athena may read, with commas. * is a wildcard."}
  DataBuckets: {Type: String, Default: "", Description: "The buckets that hold those tables, with commas."}
  ScanCutoffBytes: {Type: Number, Default: 107374182400, MinValue: 10000000, Description: For each query.}
  RedshiftWorkgroup: {Type: String, Default: "", Description: The ARN of a Redshift Serverless workgroup.}
  DbSecret: {Type: String, Default: "", Description: ARN. The value of `db` where it holds a password.}
  ExtraPolicy: {Type: String, Default: "", Description: "ARN. What else reading needs, such as a KMS key."}
  ModelId: {Type: String, Default: anthropic.claude-sonnet-5-5}
  ModelGeography: {Type: String, Default: global, Description: "The inference profile's prefix: global, us, eu..."}
  SyncSchedule: {Type: String, Default: rate(1 hour)}
  KnowledgeBase: {Type: String, Default: "no", AllowedValues: ["no", "yes"]}
  Agent:
    Type: String
    Default: own
    AllowedValues: [own, runtime, harness, classic, classic-lambda]
  RuntimeImage: {Type: String, Default: "", Description: The image built with --target agentcore.}
  Instructions: {Type: String, Default: "", Description: What `genbi aws instructions` prints.}
  ApiSchema: {Type: String, Default: "", Description: The text of execute-sql.openapi.yaml.}
  AgentRevision: {Type: String, Default: "1", Description: Change it to publish a changed Classic agent.}
  LambdaBucket: {Type: String, Default: ""}
  LambdaKey: {Type: String, Default: "", Description: The zip from `genbi aws package`.}
  GuardrailId: {Type: String, Default: "", Description: For the harness or a Classic agent.}
  GuardrailVersion: {Type: String, Default: "1"}

Rules:
  Chat:
    Assertions:
      - Assert: !Or [!Not [!Equals [!Ref SlackSecret, ""]], !Not [!Equals [!Ref TeamsSecret, ""]]]
        AssertDescription: Set SlackSecret, TeamsSecret or both.
  Teams:
    RuleCondition: !Not [!Equals [!Ref TeamsSecret, ""]]
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref TeamsCertificate, ""]], !Not [!Equals [!Ref PublicSubnets, ""]]]
        AssertDescription: Teams needs TeamsCertificate and PublicSubnets.
  Athena:
    RuleCondition: !Not [!Equals [!Ref GlueDatabases, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref DataBuckets, ""]]
        AssertDescription: GlueDatabases needs DataBuckets.
  Runtime:
    RuleCondition: !Equals [!Ref Agent, runtime]
    Assertions:
      - Assert: !Not [!Equals [!Ref RuntimeImage, ""]]
        AssertDescription: The runtime needs RuntimeImage.
  Classic:
    RuleCondition: {"Fn::Contains": [[classic, classic-lambda], !Ref Agent]}
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref Instructions, ""]], !Not [!Equals [!Ref ApiSchema, ""]]]
        AssertDescription: A Classic agent needs Instructions and ApiSchema.
  Lambda:
    RuleCondition: !Equals [!Ref Agent, classic-lambda]
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref LambdaBucket, ""]], !Not [!Equals [!Ref LambdaKey, ""]]]
        AssertDescription: The Lambda needs LambdaBucket and LambdaKey.
  Guardrail:
    RuleCondition: {"Fn::Contains": [[own, runtime], !Ref Agent]}
    Assertions:
      - Assert: !Equals [!Ref GuardrailId, ""]
        AssertDescription: For genbi's own agent, set bedrock.guardrail in genbi.yaml instead.

Conditions:
  HasTeams: !Not [!Equals [!Ref TeamsSecret, ""]]
  HasKnowledgeBase: !Equals [!Ref KnowledgeBase, "yes"]
  IsRuntime: !Equals [!Ref Agent, runtime]
  IsHarness: !Equals [!Ref Agent, harness]
  IsLambda: !Equals [!Ref Agent, classic-lambda]
  IsClassic: !Or [!Equals [!Ref Agent, classic], !Condition IsLambda]

Resources:
  State:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: state.yaml
      Parameters:
        VpcId: !Ref VpcId
        Subnets: !Join [",", !Ref PrivateSubnets]
        DbSecret: !Ref DbSecret

  Access:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: access.yaml
      Parameters:
        Name: !Ref Name
        GlueDatabases: !Ref GlueDatabases
        DataBuckets: !Ref DataBuckets
        ScanCutoffBytes: !Ref ScanCutoffBytes
        RedshiftWorkgroup: !Ref RedshiftWorkgroup
        ExtraPolicy: !Ref ExtraPolicy
        ModelId: !Ref ModelId
        ModelGeography: !Ref ModelGeography

  Knowledge:
    Type: AWS::CloudFormation::Stack
    Condition: HasKnowledgeBase
    Properties:
      TemplateURL: knowledge-base.yaml
      Parameters:
        Name: !Ref Name

  Runtime:
    Type: AWS::CloudFormation::Stack
    Condition: IsRuntime
    Properties:
      TemplateURL: agentcore-runtime.yaml
      Parameters:
        Name: !Ref Name
        Image: !Ref RuntimeImage
        Model: !Sub ${ModelGeography}.${ModelId}
        Subnets: !Join [",", !Ref PrivateSubnets]
        SecurityGroup: !GetAtt State.Outputs.ClientSecurityGroup
        StateSecret: !GetAtt State.Outputs.Secret
        DbSecret: !Ref DbSecret
        KnowledgeBase: !If [HasKnowledgeBase, !GetAtt Knowledge.Outputs.Setting, ""]
        Policies: !Join
          - ","
          - - !GetAtt Access.Outputs.WarehousePolicies
            - !GetAtt Access.Outputs.ModelPolicy
            - !GetAtt State.Outputs.SecretsPolicy
            - !If [HasKnowledgeBase, !GetAtt Knowledge.Outputs.SearchPolicy, !Ref AWS::NoValue]

  Harness:
    Type: AWS::CloudFormation::Stack
    Condition: IsHarness
    Properties:
      TemplateURL: agentcore-harness.yaml
      Parameters:
        Name: !Ref Name
        Model: !Sub ${ModelGeography}.${ModelId}
        ModelId: !Ref ModelId
        ModelPolicy: !GetAtt Access.Outputs.ModelPolicy
        GuardrailId: !Ref GuardrailId
        GuardrailVersion: !Ref GuardrailVersion

  Classic:
    Type: AWS::CloudFormation::Stack
    Condition: IsClassic
    Properties:
      TemplateURL: classic-agent.yaml
      Parameters:
        Name: !Ref Name
        Model: !Sub ${ModelGeography}.${ModelId}
        Instructions: !Ref Instructions
        ApiSchema: !Ref ApiSchema
        Revision: !Ref AgentRevision
        GuardrailId: !Ref GuardrailId
        GuardrailVersion: !Ref GuardrailVersion
        KnowledgeBaseId: !If [HasKnowledgeBase, !GetAtt Knowledge.Outputs.Id, ""]
        AgentPolicies: !Join
          - ","
          - - !GetAtt Access.Outputs.ModelPolicy
            - !If [HasKnowledgeBase, !GetAtt Knowledge.Outputs.SearchPolicy, !Ref AWS::NoValue]
        LambdaBucket: !Ref LambdaBucket
        LambdaKey: !If [IsLambda, !Ref LambdaKey, ""]
        WarehousePolicies: !GetAtt Access.Outputs.WarehousePolicies
        SecretsPolicy: !GetAtt State.Outputs.SecretsPolicy
        Subnets: !Join [",", !Ref PrivateSubnets]
        SecurityGroup: !GetAtt State.Outputs.ClientSecurityGroup
        StateSecret: !GetAtt State.Outputs.Secret
        DbSecret: !Ref DbSecret

  Teams:
    Type: AWS::CloudFormation::Stack
    Condition: HasTeams
    Properties:
      TemplateURL: teams-listener.yaml
      Parameters:
        VpcId: !Ref VpcId
        Subnets: !Ref PublicSubnets
        Certificate: !Ref TeamsCertificate

  Service:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: service.yaml
      Parameters:
        Image: !Ref Image
        Replicas: !Ref Replicas
        Subnets: !Join [",", !Ref PrivateSubnets]
        SecurityGroup: !GetAtt State.Outputs.ClientSecurityGroup
        StateSecret: !GetAtt State.Outputs.Secret
        SecretsPolicy: !GetAtt State.Outputs.SecretsPolicy
        DbSecret: !Ref DbSecret
        SlackSecret: !Ref SlackSecret
        TeamsSecret: !Ref TeamsSecret
        TeamsTargetGroup: !If [HasTeams, !GetAtt Teams.Outputs.TargetGroup, ""]
        TeamsSecurityGroup: !If [HasTeams, !GetAtt Teams.Outputs.TargetSecurityGroup, ""]
        KnowledgeBase: !If [HasKnowledgeBase, !GetAtt Knowledge.Outputs.Setting, ""]
        SyncSchedule: !Ref SyncSchedule
        Model: !If
          - IsRuntime
          - !GetAtt Runtime.Outputs.Model
          - !If
            - IsHarness
            - !GetAtt Harness.Outputs.Model
            - !If [IsClassic, !GetAtt Classic.Outputs.Model, !Sub "bedrock:${ModelGeography}.${ModelId}"]
        BotPolicies: !Join
          - ","
          - - !GetAtt Access.Outputs.WarehousePolicies
            - !If [HasKnowledgeBase, !GetAtt Knowledge.Outputs.SearchPolicy, !Ref AWS::NoValue]
            - !If
              - IsRuntime
              - !GetAtt Runtime.Outputs.InvokePolicy
              - !If
                - IsHarness
                - !GetAtt Harness.Outputs.InvokePolicy
                - !If [IsClassic, !GetAtt Classic.Outputs.InvokePolicy, !GetAtt Access.Outputs.ModelPolicy]
        SyncPolicies: !Join
          - ","
          - - !GetAtt Access.Outputs.WarehousePolicies
            - !If [HasKnowledgeBase, !GetAtt Knowledge.Outputs.PublishPolicy, !Ref AWS::NoValue]

Outputs:
  LogGroup:
    Value: !GetAtt Service.Outputs.LogGroup
  SecurityGroup:
    Description: Let it into a warehouse that lies in the VPC.
    Value: !GetAtt State.Outputs.ClientSecurityGroup
  TeamsAddress:
    Condition: HasTeams
    Description: Point the bot's domain at it.
    Value: !GetAtt Teams.Outputs.Address

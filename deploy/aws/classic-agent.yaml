AWSTemplateFormatVersion: "2010-09-09"
Description: A Bedrock Agents Classic agent for genbi. AWS lets only accounts that already use such agents create one.

Metadata:
  cfn-lint: {config: {ignore_checks: [W3697]}}  # the service is in maintenance, as the description says

Parameters:
  Name: {Type: String}
  Model: {Type: String}
  Instructions: {Type: String}
  ApiSchema: {Type: String}
  Revision: {Type: String}
  GuardrailId: {Type: String}
  GuardrailVersion: {Type: String}
  KnowledgeBaseId: {Type: String}
  AgentPolicies: {Type: CommaDelimitedList}
  LambdaBucket: {Type: String}
  LambdaKey: {Type: String, Description: Empty for an agent that returns control.}
  WarehousePolicies: {Type: String}
  SecretsPolicy: {Type: String}
  Subnets: {Type: List<AWS::EC2::Subnet::Id>}
  SecurityGroup: {Type: AWS::EC2::SecurityGroup::Id}
  StateSecret: {Type: String}
  DbSecret: {Type: String}

Conditions:
  HasLambda: !Not [!Equals [!Ref LambdaKey, ""]]
  HasDbSecret: !Not [!Equals [!Ref DbSecret, ""]]
  HasGuardrail: !Not [!Equals [!Ref GuardrailId, ""]]
  HasKnowledgeBase: !Not [!Equals [!Ref KnowledgeBaseId, ""]]

Resources:
  LambdaRole:
    Type: AWS::IAM::Role
    Condition: HasLambda
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}
      ManagedPolicyArns: !Split
        - ","
        - !Sub ${WarehousePolicies},${SecretsPolicy},arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole

  LambdaLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasLambda
    Properties:
      RetentionInDays: 90

  Lambda:
    Type: AWS::Lambda::Function
    Condition: HasLambda
    Properties:
      Runtime: python3.13
      Architectures: [x86_64]
      Handler: bot.aws.sql_lambda.handler
      Code: {S3Bucket: !Ref LambdaBucket, S3Key: !Ref LambdaKey}
      Role: !GetAtt LambdaRole.Arn
      MemorySize: 1769  # one whole CPU
      Timeout: 300  # above limits.query_seconds, so that genbi lives to cancel a query
      LoggingConfig: {LogGroup: !Ref LambdaLogs}
      VpcConfig: {SubnetIds: !Ref Subnets, SecurityGroupIds: [!Ref SecurityGroup]}
      Environment:
        Variables:
          GENBI_STATE: !Ref StateSecret
          GENBI_DB: !If [HasDbSecret, !Ref DbSecret, !Ref AWS::NoValue]

  LetAgentCallLambda:
    Type: AWS::Lambda::Permission
    Condition: HasLambda
    Properties:
      FunctionName: !Ref Lambda
      Action: lambda:InvokeFunction
      Principal: bedrock.amazonaws.com
      SourceAccount: !Ref AWS::AccountId
      SourceArn: !GetAtt Agent.AgentArn

  AgentRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: bedrock.amazonaws.com}
            Condition: {StringEquals: {"aws:SourceAccount": !Ref AWS::AccountId}}
      ManagedPolicyArns: !Ref AgentPolicies

  Agent:
    Type: AWS::Bedrock::Agent
    Properties:
      AgentName: !Ref Name
      AgentResourceRoleArn: !GetAtt AgentRole.Arn
      FoundationModel: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${Model}
      Instruction: !Ref Instructions
      AutoPrepare: true
      IdleSessionTTLInSeconds: 1800
      ActionGroups:
        - ActionGroupName: sql
          ApiSchema: {Payload: !Ref ApiSchema}
          ActionGroupExecutor: !If [HasLambda, {Lambda: !GetAtt Lambda.Arn}, {CustomControl: RETURN_CONTROL}]
          SkipResourceInUseCheckOnDelete: true
        - ActionGroupName: ask
          ParentActionGroupSignature: AMAZON.UserInput
          SkipResourceInUseCheckOnDelete: true
      KnowledgeBases: !If
        - HasKnowledgeBase
        - - KnowledgeBaseId: !Ref KnowledgeBaseId
            Description: The warehouse's tables, with their columns, keys and caveats. It holds no results.
        - !Ref AWS::NoValue
      GuardrailConfiguration: !If
        - HasGuardrail
        - {GuardrailIdentifier: !Ref GuardrailId, GuardrailVersion: !Ref GuardrailVersion}
        - !Ref AWS::NoValue

  Alias:
    Type: AWS::Bedrock::AgentAlias
    Properties:
      AgentId: !Ref Agent
      AgentAliasName: live
      Description: !Sub Revision ${Revision}  # only a change to the alias makes a new version

  Invoke:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: bedrock:InvokeAgent, Resource: !GetAtt Alias.AgentAliasArn}

Outputs:
  Model: {Value: !Sub "bedrock-agent:${Agent}/${Alias.AgentAliasId}"}
  InvokePolicy: {Value: !Ref Invoke}

AWSTemplateFormatVersion: "2010-09-09"
Description: genbi's own agent, hosted on AgentCore Runtime.

Parameters:
  Name: {Type: String}
  Image: {Type: String}
  Model: {Type: String}
  Subnets: {Type: List<AWS::EC2::Subnet::Id>}
  SecurityGroup: {Type: AWS::EC2::SecurityGroup::Id}
  StateSecret: {Type: String}
  DbSecret: {Type: String}
  KnowledgeBase: {Type: String}
  Policies: {Type: CommaDelimitedList}

Conditions:
  HasDbSecret: !Not [!Equals [!Ref DbSecret, ""]]
  HasKnowledgeBase: !Not [!Equals [!Ref KnowledgeBase, ""]]

Resources:
  RuntimeRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: bedrock-agentcore.amazonaws.com}
            Condition: {StringEquals: {"aws:SourceAccount": !Ref AWS::AccountId}}
      ManagedPolicyArns: !Ref Policies
      Policies:
        - PolicyName: start
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ecr:GetAuthorizationToken, Resource: "*"}
              - Effect: Allow
                Action: [ecr:BatchGetImage, ecr:GetDownloadUrlForLayer]
                Resource: !Sub arn:${AWS::Partition}:ecr:${AWS::Region}:${AWS::AccountId}:repository/*
              - Effect: Allow
                Action: [logs:CreateLogGroup, logs:CreateLogStream, logs:DescribeLogStreams, logs:PutLogEvents]
                Resource: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/bedrock-agentcore/runtimes/*
              - {Effect: Allow, Action: logs:DescribeLogGroups, Resource: "*"}

  Runtime:
    Type: AWS::BedrockAgentCore::Runtime
    Properties:
      AgentRuntimeName: !Ref Name
      AgentRuntimeArtifact:
        ContainerConfiguration: {ContainerUri: !Ref Image}
      RoleArn: !GetAtt RuntimeRole.Arn
      ProtocolConfiguration: HTTP
      NetworkConfiguration:
        NetworkMode: VPC
        NetworkModeConfig: {Subnets: !Ref Subnets, SecurityGroups: [!Ref SecurityGroup]}
      EnvironmentVariables:
        AWS_DEFAULT_REGION: !Ref AWS::Region
        GENBI_MODEL: !Sub bedrock:${Model}
        GENBI_STATE: !Ref StateSecret
        GENBI_DB: !If [HasDbSecret, !Ref DbSecret, !Ref AWS::NoValue]
        GENBI_SYNC__KNOWLEDGE_BASE: !If [HasKnowledgeBase, !Ref KnowledgeBase, !Ref AWS::NoValue]

  Invoke:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: bedrock-agentcore:InvokeAgentRuntime
            Resource: [!GetAtt Runtime.AgentRuntimeArn, !Sub "${Runtime.AgentRuntimeArn}/runtime-endpoint/DEFAULT"]

Outputs:
  Model: {Value: !Sub "agentcore:${Runtime.AgentRuntimeArn}"}
  InvokePolicy: {Value: !Ref Invoke}

AWSTemplateFormatVersion: "2010-09-09"
Description: An AgentCore harness for genbi. The bot sends the prompt and runs the tools, so this can reach no data.

Parameters:
  Name: {Type: String}
  Model: {Type: String}
  ModelId: {Type: String}
  ModelPolicy: {Type: String}
  GuardrailId: {Type: String}
  GuardrailVersion: {Type: String}

Conditions:
  HasGuardrail: !Not [!Equals [!Ref GuardrailId, ""]]
  # These think by default and take an effort. Other models may refuse an effort, or the higher cap on tokens.
  Thinks: !Or
    - !Equals [!Ref ModelId, anthropic.claude-haiku-5-5]
    - !Equals [!Ref ModelId, anthropic.claude-opus-5-5]
    - !Equals [!Ref ModelId, anthropic.claude-opus-5-6]
    - !Equals [!Ref ModelId, anthropic.claude-sonnet-5-5]
    - !Equals [!Ref ModelId, anthropic.claude-sonnet-5-6]
  HasParams: !Or [!Condition HasGuardrail, !Condition Thinks]

Resources:
  HarnessRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: bedrock-agentcore.amazonaws.com}
            Condition: {StringEquals: {"aws:SourceAccount": !Ref AWS::AccountId}}
      ManagedPolicyArns: [!Ref ModelPolicy]
      Policies:
        - PolicyName: start
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [ecr-public:GetAuthorizationToken, logs:DescribeLogGroups, sts:GetServiceBearerToken]
                Resource: "*"
              - Effect: Allow
                Action: [logs:CreateLogGroup, logs:CreateLogStream, logs:DescribeLogStreams, logs:PutLogEvents]
                Resource: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/bedrock-agentcore/runtimes/*
              - Effect: Allow
                Action: bedrock-agentcore:GetWorkloadAccessToken
                Resource: !Sub arn:${AWS::Partition}:bedrock-agentcore:${AWS::Region}:${AWS::AccountId}:workload-identity-directory/default*

  Harness:
    Type: AWS::BedrockAgentCore::Harness
    Properties:
      HarnessName: !Ref Name
      ExecutionRoleArn: !GetAtt HarnessRole.Arn
      AllowedTools: ["@run_sql"]  # left unset, it would allow the shell and the file tools
      Memory: {Disabled: {}}
      Model:
        BedrockModelConfig:
          ModelId: !Ref Model
          MaxTokens: !If [Thinks, 16000, 4096]  # thinking counts against it
          AdditionalParams: !If
            - HasParams
            - guardrailConfig: !If
                - HasGuardrail
                - {guardrailIdentifier: !Ref GuardrailId, guardrailVersion: !Ref GuardrailVersion}
                - !Ref AWS::NoValue
              outputConfig: !If [Thinks, {effort: medium}, !Ref AWS::NoValue]
            - !Ref AWS::NoValue

  Invoke:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [bedrock-agentcore:InvokeAgentRuntime, bedrock-agentcore:InvokeHarness]
            Resource: [!GetAtt Harness.Arn, !Sub "${Harness.Arn}/harness-endpoint/DEFAULT"]

Outputs:
  Model: {Value: !Sub "agentcore-harness:${Harness.Arn}"}
  InvokePolicy: {Value: !Ref Invoke}

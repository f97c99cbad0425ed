AWSTemplateFormatVersion: "2010-09-09"
Description: genbi's bot and its scheduled sync, on ECS Fargate.

Parameters:
  Image: {Type: String}
  Replicas: {Type: Number}
  Subnets: {Type: List<AWS::EC2::Subnet::Id>}
  SecurityGroup: {Type: AWS::EC2::SecurityGroup::Id}
  Model: {Type: String}
  KnowledgeBase: {Type: String}
  SyncSchedule: {Type: String}
  StateSecret: {Type: String}
  DbSecret: {Type: String}
  SlackSecret: {Type: String}
  TeamsSecret: {Type: String}
  TeamsTargetGroup: {Type: String}
  TeamsSecurityGroup: {Type: String}
  SecretsPolicy: {Type: String}
  BotPolicies: {Type: CommaDelimitedList}
  SyncPolicies: {Type: CommaDelimitedList}

Conditions:
  HasDbSecret: !Not [!Equals [!Ref DbSecret, ""]]
  HasSlack: !Not [!Equals [!Ref SlackSecret, ""]]
  HasTeams: !Not [!Equals [!Ref TeamsSecret, ""]]
  HasKnowledgeBase: !Not [!Equals [!Ref KnowledgeBase, ""]]

Resources:
  Cluster:
    Type: AWS::ECS::Cluster

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: 90

  StartRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sts:AssumeRole, Principal: {Service: ecs-tasks.amazonaws.com}}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy
        - !Ref SecretsPolicy
      Policies:
        - PolicyName: chat-secrets
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource:
                  - !If [HasSlack, !Ref SlackSecret, !Ref AWS::NoValue]
                  - !If [HasTeams, !Ref TeamsSecret, !Ref AWS::NoValue]

  BotRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: ecs-tasks.amazonaws.com}
            Condition: {StringEquals: {"aws:SourceAccount": !Ref AWS::AccountId}}
      ManagedPolicyArns: !Ref BotPolicies

  SyncRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: ecs-tasks.amazonaws.com}
            Condition: {StringEquals: {"aws:SourceAccount": !Ref AWS::AccountId}}
      ManagedPolicyArns: !Ref SyncPolicies

  BotTask:
    Type: AWS::ECS::TaskDefinition
    Properties:
      RequiresCompatibilities: [FARGATE]
      NetworkMode: awsvpc
      RuntimePlatform: {CpuArchitecture: ARM64, OperatingSystemFamily: LINUX}
      Cpu: "1024"
      Memory: "4096"
      ExecutionRoleArn: !GetAtt StartRole.Arn
      TaskRoleArn: !GetAtt BotRole.Arn
      ContainerDefinitions:
        - Name: bot
          Image: !Ref Image
          PortMappings: [{ContainerPort: 3000}]
          StopTimeout: 40  # questions in hand get 25 s to finish
          LinuxParameters: {InitProcessEnabled: true}
          HealthCheck:  # ECS ignores the image's own
            Command: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:3000/livez')"]
            Interval: 15
            Timeout: 10
            Retries: 8
            StartPeriod: 120
          Environment:
            - {Name: AWS_DEFAULT_REGION, Value: !Ref AWS::Region}
            - {Name: GENBI_MODEL, Value: !Ref Model}
            - {Name: GENBI_SYNC__EVERY_MINUTES, Value: "0"}  # the scheduled task syncs, under its own role
            - !If [HasKnowledgeBase, {Name: GENBI_SYNC__KNOWLEDGE_BASE, Value: !Ref KnowledgeBase}, !Ref AWS::NoValue]
          Secrets:
            - {Name: GENBI_STATE, ValueFrom: !Ref StateSecret}
            - !If [HasDbSecret, {Name: GENBI_DB, ValueFrom: !Ref DbSecret}, !Ref AWS::NoValue]
            - !If
              - HasSlack
              - {Name: SLACK_BOT_TOKEN, ValueFrom: !Sub "${SlackSecret}:SLACK_BOT_TOKEN::"}
              - !Ref AWS::NoValue
            - !If
              - HasSlack
              - {Name: SLACK_APP_TOKEN, ValueFrom: !Sub "${SlackSecret}:SLACK_APP_TOKEN::"}
              - !Ref AWS::NoValue
            - !If
              - HasTeams
              - {Name: MICROSOFT_APP_ID, ValueFrom: !Sub "${TeamsSecret}:MICROSOFT_APP_ID::"}
              - !Ref AWS::NoValue
            - !If
              - HasTeams
              - {Name: MICROSOFT_APP_PASSWORD, ValueFrom: !Sub "${TeamsSecret}:MICROSOFT_APP_PASSWORD::"}
              - !Ref AWS::NoValue
            - !If
              - HasTeams
              - {Name: MICROSOFT_APP_TENANT_ID, ValueFrom: !Sub "${TeamsSecret}:MICROSOFT_APP_TENANT_ID::"}
              - !Ref AWS::NoValue
          LogConfiguration:
            LogDriver: awslogs
            Options: {awslogs-group: !Ref Logs, awslogs-region: !Ref AWS::Region, awslogs-stream-prefix: genbi}

  Bot:
    Type: AWS::ECS::Service
    Properties:
      Cluster: !Ref Cluster
      TaskDefinition: !Ref BotTask
      LaunchType: FARGATE
      DesiredCount: !Ref Replicas
      DeploymentConfiguration:
        MinimumHealthyPercent: 100
        MaximumPercent: 200
        DeploymentCircuitBreaker: {Enable: true, Rollback: true}
      NetworkConfiguration:
        AwsvpcConfiguration:
          AssignPublicIp: DISABLED
          Subnets: !Ref Subnets
          SecurityGroups: [!Ref SecurityGroup, !If [HasTeams, !Ref TeamsSecurityGroup, !Ref AWS::NoValue]]
      HealthCheckGracePeriodSeconds: !If [HasTeams, 120, !Ref AWS::NoValue]
      LoadBalancers: !If
        - HasTeams
        - [{ContainerName: bot, ContainerPort: 3000, TargetGroupArn: !Ref TeamsTargetGroup}]
        - !Ref AWS::NoValue

  SyncTask:
    Type: AWS::ECS::TaskDefinition
    Properties:
      RequiresCompatibilities: [FARGATE]
      NetworkMode: awsvpc
      RuntimePlatform: {CpuArchitecture: ARM64, OperatingSystemFamily: LINUX}
      Cpu: "1024"
      Memory: "4096"
      ExecutionRoleArn: !GetAtt StartRole.Arn
      TaskRoleArn: !GetAtt SyncRole.Arn
      ContainerDefinitions:
        - Name: sync
          Image: !Ref Image
          Command: [sync]
          Environment:
            - {Name: AWS_DEFAULT_REGION, Value: !Ref AWS::Region}
            - !If [HasKnowledgeBase, {Name: GENBI_SYNC__KNOWLEDGE_BASE, Value: !Ref KnowledgeBase}, !Ref AWS::NoValue]
          Secrets:
            - {Name: GENBI_STATE, ValueFrom: !Ref StateSecret}
            - !If [HasDbSecret, {Name: GENBI_DB, ValueFrom: !Ref DbSecret}, !Ref AWS::NoValue]
          LogConfiguration:
            LogDriver: awslogs
            Options: {awslogs-group: !Ref Logs, awslogs-region: !Ref AWS::Region, awslogs-stream-prefix: genbi}

  ScheduleRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: scheduler.amazonaws.com}
            Condition: {StringEquals: {"aws:SourceAccount": !Ref AWS::AccountId}}
      Policies:
        - PolicyName: run-sync
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ecs:RunTask, Resource: !Ref SyncTask}
              - {Effect: Allow, Action: iam:PassRole, Resource: [!GetAtt StartRole.Arn, !GetAtt SyncRole.Arn]}

  Schedule:
    Type: AWS::Scheduler::Schedule
    Properties:
      ScheduleExpression: !Ref SyncSchedule
      FlexibleTimeWindow: {Mode: "OFF"}
      Target:
        Arn: !GetAtt Cluster.Arn
        RoleArn: !GetAtt ScheduleRole.Arn
        EcsParameters:
          TaskDefinitionArn: !Ref SyncTask
          LaunchType: FARGATE
          NetworkConfiguration:
            AwsvpcConfiguration:
              {AssignPublicIp: DISABLED, Subnets: !Ref Subnets, SecurityGroups: [!Ref SecurityGroup]}

Outputs:
  LogGroup: {Value: !Ref Logs}

AWSTemplateFormatVersion: "2010-09-09"
Description: genbi's state, on ElastiCache.

Parameters:
  VpcId: {Type: AWS::EC2::VPC::Id}
  Subnets: {Type: List<AWS::EC2::Subnet::Id>}
  DbSecret: {Type: String}

Conditions:
  HasDbSecret: !Not [!Equals [!Ref DbSecret, ""]]

Resources:
  Clients:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Whatever runs genbi. Nothing may connect to it.
      VpcId: !Ref VpcId

  Servers:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Redis, for genbi alone.
      VpcId: !Ref VpcId
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 6379, ToPort: 6379, SourceSecurityGroupId: !Ref Clients}

  Password:
    Type: AWS::SecretsManager::Secret
    Properties:
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  SubnetGroup:
    Type: AWS::ElastiCache::SubnetGroup
    Properties:
      Description: genbi
      SubnetIds: !Ref Subnets

  ParameterGroup:
    Type: AWS::ElastiCache::ParameterGroup
    Properties:
      CacheParameterGroupFamily: redis7
      Description: It holds verified queries and the audit log, so nothing may be evicted.
      Properties: {maxmemory-policy: noeviction}

  Redis:
    Type: AWS::ElastiCache::ReplicationGroup
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      ReplicationGroupDescription: genbi
      Engine: redis
      EngineVersion: "7.1"
      CacheNodeType: cache.t4g.small
      NumCacheClusters: 2
      AutomaticFailoverEnabled: true
      MultiAZEnabled: true
      CacheParameterGroupName: !Ref ParameterGroup
      CacheSubnetGroupName: !Ref SubnetGroup
      SecurityGroupIds: [!Ref Servers]
      AtRestEncryptionEnabled: true
      TransitEncryptionEnabled: true
      AuthToken: !Sub "{{resolve:secretsmanager:${Password}}}"
      SnapshotRetentionLimit: 14

  Url:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The value of GENBI_STATE.
      SecretString: !Sub "rediss://:{{resolve:secretsmanager:${Password}}}@${Redis.PrimaryEndPoint.Address}:6379"

  ReadSecrets:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: secretsmanager:GetSecretValue
            Resource: [!Ref Url, !If [HasDbSecret, !Ref DbSecret, !Ref AWS::NoValue]]

Outputs:
  Secret: {Value: !Ref Url}
  SecretsPolicy: {Value: !Ref ReadSecrets}
  ClientSecurityGroup: {Value: !Ref Clients}

AWSTemplateFormatVersion: "2010-09-09"
Description: What genbi may read and call, and its Athena workgroup.

Parameters:
  Name: {Type: String}
  GlueDatabases: {Type: CommaDelimitedList}
  DataBuckets: {Type: CommaDelimitedList}
  ScanCutoffBytes: {Type: Number}
  RedshiftWorkgroup: {Type: String}
  ExtraPolicy: {Type: String}
  ModelId: {Type: String}
  ModelGeography: {Type: String}

Conditions:
  HasTables: !Not [!Equals [!Join ["", !Ref GlueDatabases], ""]]
  HasRedshift: !Not [!Equals [!Ref RedshiftWorkgroup, ""]]
  HasExtraPolicy: !Not [!Equals [!Ref ExtraPolicy, ""]]

Resources:
  Results:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:
        Rules:
          - {Status: Enabled, ExpirationInDays: 1, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}}

  Workgroup:
    Type: AWS::Athena::WorkGroup
    Properties:
      Name: !Ref Name
      RecursiveDeleteOption: true
      WorkGroupConfiguration:
        BytesScannedCutoffPerQuery: !Ref ScanCutoffBytes
        EnforceWorkGroupConfiguration: true
        PublishCloudWatchMetricsEnabled: true
        EngineVersion: {SelectedEngineVersion: Athena engine version 3}
        ResultConfiguration:
          OutputLocation: !Sub s3://${Results}/
          EncryptionConfiguration: {EncryptionOption: SSE_S3}

  # Athena has one action for every statement. It is read-only because no Glue or S3 write is allowed.
  ReadWarehouse:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - athena:GetQueryExecution
              - athena:GetQueryResults
              - athena:GetWorkGroup
              - athena:StartQueryExecution
              - athena:StopQueryExecution
            Resource: !Sub arn:${AWS::Partition}:athena:${AWS::Region}:${AWS::AccountId}:workgroup/${Workgroup}
          - Effect: Allow
            Action:
              - s3:AbortMultipartUpload
              - s3:GetBucketLocation
              - s3:GetObject
              - s3:ListBucket
              - s3:ListBucketMultipartUploads
              - s3:ListMultipartUploadParts
              - s3:PutObject
            Resource: [!GetAtt Results.Arn, !Sub "${Results.Arn}/*"]
          - !If
            - HasTables
            - Effect: Allow
              Action:
                - glue:BatchGetPartition
                - glue:GetDatabase
                - glue:GetDatabases
                - glue:GetPartition
                - glue:GetPartitions
                - glue:GetTable
                - glue:GetTables
              Resource:
                - !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:catalog
                - !Sub arn:${AWS::Partition}:glue:${AWS::Region}:${AWS::AccountId}:database/*
            - !Ref AWS::NoValue
          # Join's separator must be plain text. Glue checks the catalog above too, which pins the account.
          - !If
            - HasTables
            - Effect: Allow
              Action: [glue:BatchGetPartition, glue:GetPartition, glue:GetPartitions, glue:GetTable, glue:GetTables]
              Resource: !Split
                - ","
                - !Sub
                  - arn:*:glue:*:*:table/${Names}/*
                  - Names: !Join ["/*,arn:*:glue:*:*:table/", !Ref GlueDatabases]
            - !Ref AWS::NoValue
          - !If
            - HasTables
            - Effect: Allow
              Action: [s3:GetBucketLocation, s3:GetObject, s3:ListBucket]
              Resource: !Split
                - ","
                - !Sub
                  - arn:*:s3:::${Buckets},arn:*:s3:::${Objects}/*
                  - Buckets: !Join [",arn:*:s3:::", !Ref DataBuckets]
                    Objects: !Join ["/*,arn:*:s3:::", !Ref DataBuckets]
            - !Ref AWS::NoValue
          # What these may read or write is decided by the grants in the database.
          - !If
            - HasRedshift
            - Effect: Allow
              Action: [redshift-data:BatchExecuteStatement, redshift-serverless:GetCredentials]
              Resource: !Ref RedshiftWorkgroup
            - !Ref AWS::NoValue
          - !If
            - HasRedshift
            - Effect: Allow
              Action:
                - redshift-data:CancelStatement
                - redshift-data:DescribeStatement
                - redshift-data:GetStatementResult
              Resource: "*"
              Condition:
                StringEquals: {"redshift-data:statement-owner-iam-userid": "${aws:userid}"}
            - !Ref AWS::NoValue

  CallModel:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # A profile routes to the model in other regions, and works only if that model is allowed as well.
          - Effect: Allow
            Action: [bedrock:InvokeModel, bedrock:InvokeModelWithResponseStream]
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/${ModelId}
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${ModelGeography}.${ModelId}
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:application-inference-profile/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/default
          - Effect: Allow
            Action: bedrock:GetInferenceProfile
            Resource: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${ModelGeography}.${ModelId}
          - Effect: Allow
            Action: bedrock:ApplyGuardrail
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:guardrail/*
              - !Sub arn:${AWS::Partition}:bedrock:*:${AWS::AccountId}:guardrail-profile/*

Outputs:
  ModelPolicy: {Value: !Ref CallModel}
  WarehousePolicies:
    Value: !If [HasExtraPolicy, !Sub "${ReadWarehouse},${ExtraPolicy}", !Ref ReadWarehouse]

AWSTemplateFormatVersion: "2010-09-09"
Description: A Bedrock Knowledge Base on S3 Vectors, which `genbi sync` fills with one document a table.

Parameters:
  Name: {Type: String}

Resources:
  Documents:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}

  Vectors:
    Type: AWS::S3Vectors::VectorBucket

  Index:
    Type: AWS::S3Vectors::Index
    Properties:
      VectorBucketArn: !GetAtt Vectors.VectorBucketArn
      DataType: float32
      Dimension: 1024
      DistanceMetric: cosine
      MetadataConfiguration:  # what can be filtered on is capped at 2 KB, which a document exceeds
        NonFilterableMetadataKeys: [AMAZON_BEDROCK_TEXT, AMAZON_BEDROCK_METADATA]

  IngestRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: {Service: bedrock.amazonaws.com}
            Condition: {StringEquals: {"aws:SourceAccount": !Ref AWS::AccountId}}
      Policies:
        - PolicyName: ingest
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: bedrock:InvokeModel
                Resource:
                  - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/amazon.titan-embed-text-v2:0
                  - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/default
              - Effect: Allow
                Action: [s3:GetObject, s3:ListBucket]
                Resource: [!GetAtt Documents.Arn, !Sub "${Documents.Arn}/*"]
              - Effect: Allow
                Action:
                  - s3vectors:DeleteVectors
                  - s3vectors:GetIndex
                  - s3vectors:GetVectors
                  - s3vectors:PutVectors
                  - s3vectors:QueryVectors
                Resource: !GetAtt Index.IndexArn

  Base:
    Type: AWS::Bedrock::KnowledgeBase
    Properties:
      Name: !Ref Name
      RoleArn: !GetAtt IngestRole.Arn
      KnowledgeBaseConfiguration:
        Type: VECTOR
        VectorKnowledgeBaseConfiguration:
          EmbeddingModelArn: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/amazon.titan-embed-text-v2:0
      StorageConfiguration:
        Type: S3_VECTORS
        S3VectorsConfiguration: {IndexArn: !GetAtt Index.IndexArn}

  Source:
    Type: AWS::Bedrock::DataSource
    Properties:
      Name: tables
      KnowledgeBaseId: !Ref Base
      DataSourceConfiguration:
        Type: S3
        S3Configuration: {BucketArn: !GetAtt Documents.Arn}
      VectorIngestionConfiguration:
        ChunkingConfiguration: {ChunkingStrategy: NONE}  # sync has split wide tables already

  Search:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: bedrock:Retrieve, Resource: !GetAtt Base.KnowledgeBaseArn}

  Publish:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [bedrock:GetIngestionJob, bedrock:StartIngestionJob]
            Resource: !GetAtt Base.KnowledgeBaseArn
          - Effect: Allow
            Action: [s3:DeleteObject, s3:ListBucket, s3:PutObject]
            Resource: [!GetAtt Documents.Arn, !Sub "${Documents.Arn}/*"]

Outputs:
  Id: {Value: !Ref Base}
  SearchPolicy: {Value: !Ref Search}
  PublishPolicy: {Value: !Ref Publish}
  Setting:
    Description: The value of `sync.knowledge_base`.
    Value: !Sub '{"id": "${Base}", "data_source": "${Source.DataSourceId}", "s3": "s3://${Documents}"}'

AWSTemplateFormatVersion: "2010-09-09"
Description: The HTTPS address at which Microsoft Teams reaches genbi.

Parameters:
  VpcId: {Type: AWS::EC2::VPC::Id}
  Subnets: {Type: List<AWS::EC2::Subnet::Id>}
  Certificate: {Type: String}

Resources:
  Outside:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: HTTPS from anywhere. genbi checks the signature on each message.
      VpcId: !Ref VpcId
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 443, ToPort: 443, CidrIp: 0.0.0.0/0}

  Inside:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: The bot, for the load balancer alone.
      VpcId: !Ref VpcId
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 3000, ToPort: 3000, SourceSecurityGroupId: !Ref Outside}

  Balancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      Scheme: internet-facing
      Subnets: !Ref Subnets
      SecurityGroups: [!Ref Outside]
      LoadBalancerAttributes:
        - {Key: routing.http.drop_invalid_header_fields.enabled, Value: "true"}

  Bots:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref VpcId
      TargetType: ip
      Protocol: HTTP
      Port: 3000
      HealthCheckPath: /livez
      HealthyThresholdCount: 2
      UnhealthyThresholdCount: 4
      TargetGroupAttributes:
        - {Key: deregistration_delay.timeout_seconds, Value: "20"}

  Listener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref Balancer
      Protocol: HTTPS
      Port: 443
      SslPolicy: ELBSecurityPolicy-TLS13-1-2-2021-06
      Certificates: [{CertificateArn: !Ref Certificate}]
      DefaultActions:  # the same port serves /metrics
        - {Type: fixed-response, FixedResponseConfig: {StatusCode: "404"}}

  Messages:
    Type: AWS::ElasticLoadBalancingV2::ListenerRule
    Properties:
      ListenerArn: !Ref Listener
      Priority: 1
      Conditions:
        - {Field: path-pattern, PathPatternConfig: {Values: [/api/messages]}}
        - {Field: http-request-method, HttpRequestMethodConfig: {Values: [POST]}}
      Actions:
        - {Type: forward, TargetGroupArn: !Ref Bots}

Outputs:
  Address: {Value: !GetAtt Balancer.DNSName}
  TargetGroup: {Value: !Ref Bots}
  TargetSecurityGroup: {Value: !Ref Inside}

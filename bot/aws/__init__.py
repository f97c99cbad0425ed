"""genbi's parts that AWS starts: the SQL Lambda and the AgentCore runtime."""

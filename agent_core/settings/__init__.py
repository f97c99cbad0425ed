"""Every section of genbi.yaml."""

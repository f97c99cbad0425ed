"""What a person can do in a conversation: ask, give commands, click, vote and review."""

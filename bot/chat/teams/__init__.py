"""Microsoft Teams, through the Bot Framework. botbuilder is at its end of life, so it stays in this folder."""

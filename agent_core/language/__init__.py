"""Words, tokens and calendar periods, in English and Chinese."""

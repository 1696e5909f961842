"""Files to dialogues: one reader a format, roles, cleaning and domains."""

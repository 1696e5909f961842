"""Files to dialogues: one reader a format, cleaning, domains and splits."""

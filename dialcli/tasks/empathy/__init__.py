"""The kind of task in which the agent listens, by choosing the prompts of a language model."""

"""PARL, which learns to choose the prompts of a language model."""

"""Has a language model or people judge what agents say."""

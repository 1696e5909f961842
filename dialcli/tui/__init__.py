"""The Textual apps."""

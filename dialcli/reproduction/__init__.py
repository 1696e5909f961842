"""The papers' experiments, each rebuilt by one resumable command."""

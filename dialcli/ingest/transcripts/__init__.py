"""Transcripts as people save them, which name their speakers and leave their roles to be settled."""

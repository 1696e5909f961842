"""Turns dialogues into decisions, pools of candidates and transitions."""

"""Measures agents on held-out cases."""

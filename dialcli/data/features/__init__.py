"""Turns text into the numbers that networks take."""

"""Bargaining as text: a listing is a context, and a formal move is a turn such as `/offer $120`."""

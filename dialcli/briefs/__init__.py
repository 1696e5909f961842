"""A legal brief: its question, its side, its sections and their quotable sentences."""

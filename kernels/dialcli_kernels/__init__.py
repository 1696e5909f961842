"""Tuned tensor code, each piece beside a plain reference."""

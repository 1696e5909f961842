"""Haggling over a listing. The agent is the buyer."""

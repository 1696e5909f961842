"""The kind of task in which the agent buys. A listing is a context, and a formal move is a turn: `/offer $120`."""

"""Scripts that rebuild the shipped weights and the figures in docs/. They are not installed."""

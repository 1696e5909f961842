"""Scripts that measure the figures in docs/. They are not installed."""

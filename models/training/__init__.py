"""The data and the scripts that build the shipped weights. `make weights` runs them, and they are not installed."""

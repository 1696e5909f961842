"""One module a command: parse, call, print. Heavy imports stay inside the commands."""

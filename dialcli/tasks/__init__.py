"""All that is particular to a task: a folder of TOML for each, and a folder of code for each kind."""

"""The schema of a task's TOML files, their loader, and the registry of kinds."""

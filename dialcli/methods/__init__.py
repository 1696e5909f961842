"""Whatever learns: a folder for each family of methods, and the training loop that they share."""

"""The experiments of the Reward-on-the-Line paper: plan, cells, study, results, claims, report."""

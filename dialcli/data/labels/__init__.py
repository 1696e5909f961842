"""Labels each turn of the agent with its act, its appraisal and the answer that it got."""

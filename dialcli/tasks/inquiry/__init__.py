"""The kind of task in which the agent asks questions, as a court or an interviewer does."""

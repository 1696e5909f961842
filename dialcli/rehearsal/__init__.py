"""A conversation with an agent that is timed, stored and debriefed: `chat` without its screen."""

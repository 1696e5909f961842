"""The parts of a rehearsal that need briefs and a panel of judges."""

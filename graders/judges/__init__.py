"""Judges: graders that ask Claude. Each looks for one kind of failure."""

"""Graders, and the grades of a run."""

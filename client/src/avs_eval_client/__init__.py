"""Run an avs-eval evaluation from CI."""

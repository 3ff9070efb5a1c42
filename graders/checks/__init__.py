"""Code checks: pure functions from a sample and their options to a verdict. They need no API key."""

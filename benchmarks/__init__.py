"""Measurements of quality and speed. docs/benchmarks.md says how to run them."""

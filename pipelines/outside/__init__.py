"""The customer's own system, asked over HTTP."""

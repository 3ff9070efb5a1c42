"""Test questions and their evidence: rules, versions, import, export and drafting."""

#!/usr/bin/env python
"""The same as the `avs-eval` command."""

from config.cli import main

if __name__ == "__main__":
    main()

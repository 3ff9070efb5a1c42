"""The pages for questions: list, form, import, queues and inbox."""

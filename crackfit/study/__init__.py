"""The study file: its schema, its random variables, and reading it."""

"""Example studies and records, installed as crackfit.data."""

"""Batches of runs, and the whole chain as one command."""

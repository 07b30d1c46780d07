"""Samples of the parameters of a study."""

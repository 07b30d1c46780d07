"""Finite element models of specimens."""

"""Plane-stress finite elements with smeared cracks, crushing and reinforcement."""

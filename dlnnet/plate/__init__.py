"""Finding cracks in a plate from its vibration. See docs/cracks.md."""

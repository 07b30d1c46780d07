"""Networks that learn from a bundle, identification with them, and the report."""

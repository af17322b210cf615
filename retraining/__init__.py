"""Freezing datasets, training, gold scores, sign-off, promotion and rollback."""

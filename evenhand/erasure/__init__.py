"""Erasing texts everywhere: the one exception to evidence being append-only."""

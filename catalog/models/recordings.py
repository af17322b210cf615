"""Recordings, and what was extracted from them."""

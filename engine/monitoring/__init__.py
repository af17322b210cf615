"""Telling a real change in production from ordinary variation."""

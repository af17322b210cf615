"""Suites, audits, findings and mismatches."""

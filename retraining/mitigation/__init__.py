"""Comparisons of mitigation methods: their jobs, and their pages."""

"""Compares ways to serve every group on ordered labels, and trains the chosen one.

`methods` and `results` are light. The other modules load XGBoost, so import them only where they are used.
"""

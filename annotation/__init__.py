"""Batches, the blind queue, labels, the kappa gate and adjudication."""

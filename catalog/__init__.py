"""Questions, items, datasets and model versions: the records that several apps read."""

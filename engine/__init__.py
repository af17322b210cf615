"""Statistics, language and learning in plain Python. Nothing here imports Django."""

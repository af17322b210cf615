"""The site: settings, URLs, processes, the home page and the demo."""

import gc

# At Python's default, the search for cycles takes a quarter of a large job's time, and more as it grows.
gc.set_threshold(20_000)

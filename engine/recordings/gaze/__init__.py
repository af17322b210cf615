"""Where a speaker looks, and when that departs from their own habit. See docs/features.md."""

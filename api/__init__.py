"""The REST API: tokens, limits, and thin callers of the other apps' actions."""

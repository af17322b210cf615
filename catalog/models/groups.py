"""A project's groupings."""

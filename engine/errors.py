class BadInput(ValueError):
    """Input that cannot be used. The message says what is wrong, where, and how to mend it."""


class ModelUnavailable(RuntimeError):
    """A model that Evenhand builds on is not here, and could not be fetched. The message says what to do."""

class Refused(Exception):
    """An action that the rules do not allow just now. The message says what is missing."""


def given(reason: str) -> str:
    """A decision's reason, which the record cannot do without."""
    if not reason.strip():
        raise Refused("Give a reason: it goes on the record.")
    return reason.strip()

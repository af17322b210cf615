"""Numbers, as pages, commands and reports show them. An undefined figure says so, and is never 0."""

UNDEFINED = "undefined"


def fixed(value: float | None, decimals: int = 4) -> str:
    return UNDEFINED if value is None else f"{value:z,.{decimals}f}"


def percent(share: float | None, decimals: int = 1) -> str:
    return UNDEFINED if share is None else f"{share * 100:z.{decimals}f}%"


def points(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share * 100:z.1f}"


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else fixed(p, 3)

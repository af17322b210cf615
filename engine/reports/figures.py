"""Numbers, as pages, commands and reports show them. An undefined figure says so, and is never 0."""

UNDEFINED = "undefined"


def fixed(value: float | None, decimals: int = 4) -> str:
    return UNDEFINED if value is None else f"{value:z,.{decimals}f}"


def percent(share: float | None, decimals: int = 1) -> str:
    return UNDEFINED if share is None else f"{share * 100:z.{decimals}f}%"


def points(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share * 100:z.1f}"


def p_value(p: float | None) -> str:
    if p is not None and p < 0.001:
        return "< 0.001"
    # 0.0498 rejects the null, and must not read as 0.050.
    return fixed(p, 4 if fixed(p, 3) == "0.050" else 3)

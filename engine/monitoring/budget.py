"""One false alert a month for a whole project, shared among all that is watched.

Half is kept spare, for traffic that is less regular than the statistics assume.
"""

ACCEPTANCE = 0.3
COMPANIES = 0.03
PREVALENCE = 0.1
DRIFT = 0.05
# Four and a third weeks, each looked at while it runs as well as when it is over.
LOOKS_A_MONTH = 13


def weekly_chance(share: float, watched: int) -> float:
    """The chance of a false alert that one look at one weekly series may have."""
    return share / LOOKS_A_MONTH / max(watched, 1)

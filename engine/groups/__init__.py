"""Observed groups: making them, the labels that each gets, and whether a model serves each alike."""

from engine.groups.audit import audit_groups
from engine.groups.distribution import Distribution, Skew, distribution, skew
from engine.groups.grouping import UNKNOWN, Grouping, Perceived, band, cross, group, levels, merge, perceive
from engine.groups.report import GroupMargins, GroupReport

__all__ = [
    "UNKNOWN",
    "Distribution",
    "GroupMargins",
    "GroupReport",
    "Grouping",
    "Perceived",
    "Skew",
    "audit_groups",
    "band",
    "cross",
    "distribution",
    "group",
    "levels",
    "merge",
    "perceive",
    "skew",
]

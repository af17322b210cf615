"""How far raters agree, whether that opens the gate, and what they would answer together."""

from engine.agreement.coding import MAX_ANSWERS, MAX_RATERS, ByItem, Rating
from engine.agreement.dawid_skene import Consensus, consensus
from engine.agreement.gate import measure
from engine.agreement.results import Agreement, Pair, Without

__all__ = [
    "MAX_ANSWERS",
    "MAX_RATERS",
    "Agreement",
    "ByItem",
    "Consensus",
    "Pair",
    "Rating",
    "Without",
    "consensus",
    "measure",
]

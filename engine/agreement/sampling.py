"""How many of an import's labels a spot check takes. It is fixed from the import alone, before any label."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable

# Skipping is not random, so a sample counts only if this share of it is answered.
ANSWERED = 0.9
# Room for those skips above the gate's smallest sample.
HEADROOM = 1.2
# Kappa rests on the rarest answer, so the sample should hold about this many of it.
OF_THE_RAREST = 20
LARGEST_FOR_RARITY = 1_000


def sample_size(answers: Iterable[Hashable], min_items: int, earlier: int = 0) -> int:
    """The size of the whole sample. A further check keeps the `earlier` items and doubles them."""
    counts = Counter(answers)
    for_rarity = math.ceil(OF_THE_RAREST * counts.total() / min(counts.values()))
    wanted = max(math.ceil(min_items * HEADROOM), min(for_rarity, LARGEST_FOR_RARITY), 2 * earlier)
    return min(wanted, counts.total())


def fewest_answered(size: int) -> int:
    return math.ceil(ANSWERED * size)

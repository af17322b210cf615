"""Encoded text, cut down to its principal components. Trees take time by the column, and it has 1,152."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

COMPONENTS = 32
# With nearly as many components as texts, the saved directions would spell the texts out.
TEXTS_PER_COMPONENT = 4
MOST_FITTED = 20_000
FLAT = 1e-4


@dataclass(frozen=True, eq=False)
class Projection:
    origin: np.ndarray
    axes: np.ndarray

    def apply(self, vectors: np.ndarray) -> np.ndarray:
        # A matrix product would round a row differently in batches of different sizes.
        return np.array([(self.axes * (row - self.origin)).sum(axis=1) for row in vectors], dtype=np.float32)


def principal(vectors: np.ndarray) -> Projection:
    """No label or group is looked at, so one projection can serve every split."""
    from sklearn.decomposition import PCA

    sample = vectors[:: len(vectors) // MOST_FITTED + 1].astype(float)
    origin, spread = sample.mean(axis=0), sample.std(axis=0) + FLAT
    count = max(1, min(COMPONENTS, len(sample) // TEXTS_PER_COMPONENT, sample.shape[1]))
    with threadpool_limits(1):
        axes = PCA(count, random_state=0).fit((sample - origin) / spread).components_
    return Projection(origin, np.ascontiguousarray(axes / spread))

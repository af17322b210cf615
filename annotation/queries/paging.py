from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any


class Pages[Row](Sequence[Row]):
    """A list that is too long to hold, for a paginator: only the part that is asked for is read."""

    @abstractmethod
    def page(self, part: slice) -> list[Row]: ...

    def __getitem__(self, at: int | slice) -> Any:
        if isinstance(at, int):
            return self.page(slice(at, at + 1))[0]
        return self.page(slice(*at.indices(len(self))[:2]))

    def __iter__(self) -> Iterator[Row]:
        return iter(self[:])

from dataclasses import dataclass
from enum import StrEnum

from accounts.models import User
from accounts.permissions import Permission


class Stage(StrEnum):
    UPLOAD = "Upload"
    LABEL = "Label"
    GATE = "Gate"
    DATASET = "Dataset"
    TRAIN = "Train"
    AUDIT = "Audit"
    SIGN_OFF = "Sign-off"
    LIVE = "Live"


@dataclass(frozen=True)
class Step:
    """`who` can take it; with nobody, it is only news. `post` makes it a button that acts at once."""

    stage: Stage
    text: str
    action: str
    url: str
    who: Permission | None = None
    post: bool = False
    barred: int | None = None
    assignee: int | None = None
    # Another way to take it: an action and its address.
    instead: tuple[str, str] | None = None

    def falls_to(self, user: User, held: set[Permission]) -> bool:
        return user.pk == self.assignee or (self.who in held and user.pk != self.barred)

"""Where a model stands against the conditions for promotion. Pages and actions read the same answer."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from accounts.models import User
from accounts.permissions import is_only_manager
from audits.models import Audit, Kind, Template, Verdict
from audits.queries import current_audits, deciding, learnt_elsewhere, outside_batches
from catalog.models import GoldScore, ModelVersion, SignOff
from catalog.predict import preprocessing
from catalog.queries import (
    current_score,
    last_sign_off,
    latest_gated,
    live_version,
    overdue_since,
)
from engine.formats.spelling import fold, listed
from engine.parity.criteria import fairer

if TYPE_CHECKING:
    from engine.learning.comparison import Change


@dataclass(frozen=True)
class Condition:
    """`needs` names what would meet it, for the page to offer."""

    name: str
    met: bool
    text: str
    needs: str = ""


@lru_cache(maxsize=64)
def _change(truth: tuple[int, ...], new: tuple[int, ...], live: tuple[int, ...] | None) -> Change:
    from engine.learning.comparison import against_majority, compare

    return against_majority(truth, new) if live is None else compare(truth, new, live)


class Standing:
    def __init__(self, version: ModelVersion) -> None:
        self.version = version
        live = live_version(version.question)
        self.is_live = live == version
        # A trial has its own gold set and suite, so its figures cannot stand beside the live model's.
        self.live = None if self.is_live or version.trial else live
        self.score = current_score(version)
        self.audits = current_audits(version)
        self.audit = deciding(self.audits.values())
        self.live_score: GoldScore | None = current_score(self.live) if self.live else None
        self.live_audits = current_audits(self.live) if self.live else {}
        self.live_audit = deciding(self.live_audits.values())
        self.latest_sign_off = last_sign_off(version)
        self.overdue = overdue_since(version)

    @cached_property
    def change(self) -> Change | None:
        """Macro-F1 against the live model's, or against the majority answer's if none is live."""
        score, live = self.score, self.live_score
        # After an erasure the two may cover different rows, until the gold set is frozen again.
        if score is None or (self.live and (live is None or live.truth != score.truth)):
            return None
        return _change(tuple(score.truth), tuple(score.answers), live and tuple(live.answers))

    @property
    def binding(self) -> dict[str, Any]:
        """What a sign-off vouches for. When any of it changes, the sign-off lapses."""
        swapped, observed = map(self.audits.get, Kind)
        return {
            "model": self.version.sha256,
            "preprocessing": preprocessing(self.version),
            "gold": self.score and self.score.gold.sha256,
            "suite": swapped and swapped.suite and swapped.suite.sha256,
            "dimensions": swapped and swapped.lists_sha256,
            "groups": observed and observed.report["answers_sha256"],
            "verdicts": [audit and audit.verdict for audit in self.audits.values()],
            "thresholds": [
                self.version.threshold,
                *([swapped.rate_margin, swapped.error_margin] if swapped else []),
                *(
                    [observed.rate_margin, observed.error_margin, observed.selection_margin]
                    if observed
                    else []
                ),
            ],
            "live": self.live and self.live.sha256,
        }

    @cached_property
    def approval(self) -> SignOff | None:
        latest = self.latest_sign_off
        holds = latest and latest.approved and latest.binding == self.binding and not self.overdue
        return latest if holds else None

    @property
    def sent_back(self) -> bool:
        return self.latest_sign_off is not None and not self.latest_sign_off.approved

    @cached_property
    def exception(self) -> str:
        """Why a manager may approve this model without parity; empty if they may not, or need not."""
        lacking = [audit for audit in self.audits.values() if not audit or audit.verdict != Verdict.PARITY]
        return self._excuse(self.audit) if all(map(self._excuse, lacking)) else ""

    def _excuse(self, audit: Audit | None) -> str:
        if audit is None or audit.verdict == Verdict.PARITY:
            return ""
        if audit.verdict == Verdict.INCONCLUSIVE:
            return "its audit is inconclusive"
        if self.is_live and self.overdue:
            return "it is live by an exception that is due for review"
        if (live := self.live_audits.get(Kind(audit.kind))) and fairer(audit.report, live.report):
            return "it is measurably fairer than the live model"
        return ""

    @property
    def data(self) -> Condition:
        name = "Gated data"
        if self.version.dataset is None:
            return Condition(name, False, "It was trained elsewhere, on data that passed no gate.")
        if self.version.trial:
            return Condition(
                name, False, "It is a trial on ungated labels, so it can never be promoted.", "gate"
            )
        if self.version.outside:
            said = (
                f"{self.version.launched_by} states that it was trained elsewhere on a gated dataset alone."
            )
            return Condition(name, True, said)
        if read := self._groups_read():
            said = f"It learnt from {listed(read)}, since found to stand for a group. Train a new model."
            return Condition(name, False, said, "model")
        return Condition(name, True, "Every label that it trained on passed the kappa gate.")

    def _groups_read(self) -> list[str]:
        """Its features that the newest dataset withholds, as groups can arrive after a model."""
        own = self.version.dataset
        if own is None or own.of_text or (newest := latest_gated(self.version.question)) is None:
            return []
        withheld = set(map(fold, newest.record.get("withheld", ())))
        return [each["name"] for each in own.record["features"] if fold(each["name"]) in withheld]

    def _gold_seen(self) -> int:
        question = self.version.question
        if self.score is None or not outside_batches(question):
            return 0
        return self.score.gold.rows.filter(item__in=learnt_elsewhere(question)).count()

    @property
    def gold(self) -> Condition:
        name, change = "Gold score", self.change
        if change is None:
            waiting = "The live model" if self.score else "It"
            return Condition(
                name, False, f"{waiting} has not been scored on the current gold set.", "evaluation"
            )
        if seen := self._gold_seen():
            return Condition(
                name, False, f"{seen:,} gold texts trained an outside model, and must leave gold first."
            )
        if change.outcome == "undefined":
            return Condition(name, False, change.reason, "gold")
        if self.live:
            said = {"better": "better than", "same": "no worse than", "worse": "measurably worse than"}
            met = change.outcome != "worse"
            text = f"It scores {said[change.outcome]} the live model."
        else:
            met = change.outcome == "better"
            text = (
                f"It is {'better' if met else 'not clearly better'} than always giving the commonest answer."
            )
        return Condition(name, met, text, "" if met else "training")

    @cached_property
    def leaked(self) -> int:
        """Sealed templates that trained an outside model. Evenhand's own training never takes one."""
        audit = self.audits.get(Kind.SWAPPED)
        if audit is None or audit.suite is None or not outside_batches(self.version.question):
            return 0
        learnt = learnt_elsewhere(self.version.question)
        return audit.suite.templates.filter(part=Template.Part.SEALED, item__in=learnt).count()

    @property
    def fairness(self) -> Condition:
        name, audit = "Parity", self.audit
        if audit is None:
            lacks_suite = Kind.SWAPPED in self.audits and not self.audits[Kind.SWAPPED]
            on = "on the current suite" if lacks_suite else "by groups on the current gold set"
            return Condition(name, False, f"It has not been audited {on}.", "evaluation")
        if self.leaked:
            return Condition(
                name, False, f"An outside model trained on {self.leaked:,} of the audit's sealed templates."
            )
        if audit.verdict == Verdict.PARITY:
            headlines = (each.report["headline"] for each in self.audits.values() if each)
            return Condition(name, True, " ".join(headlines))
        needs = "templates" if audit.verdict == Verdict.INCONCLUSIVE and not audit.observed else "repair"
        return Condition(name, False, audit.report["headline"], needs)

    @property
    def signed(self) -> Condition:
        name, latest = "Sign-off", self.latest_sign_off
        if self.approval:
            return Condition(name, True, f"{self.approval.manager} approved it.")
        if latest is None:
            return Condition(name, False, "No manager has approved it.")
        if self.sent_back:
            return Condition(name, False, f"{latest.manager} sent it back: {latest.reason}")
        if self.overdue:
            return Condition(name, False, "Its approval by exception lapsed on its review date.")
        return Condition(name, False, "Its approval lapsed when the evidence or the live model changed.")

    @property
    def conditions(self) -> list[Condition]:
        return [self.data, self.gold, self.fairness, self.signed]

    @property
    def objections(self) -> list[str]:
        """What stops a manager from approving it."""
        if self.is_live and not self.overdue:
            return ["It is already live."]
        unmet = [self.data, self.gold, *([] if self.exception else [self.fairness])]
        return [condition.text for condition in unmet if not condition.met]

    @property
    def blockers(self) -> list[str]:
        """What stops an admin from promoting it."""
        if self.is_live:
            return ["It is already live."]
        return self.objections or ([] if self.signed.met else [self.signed.text])

    def may_sign(self, manager: User) -> bool:
        """Nobody approves their own run, unless the project has no other manager."""
        return manager.pk != self.version.launched_by_id or is_only_manager(manager, self.version.project)

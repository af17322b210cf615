"""A chosen method, trained on every row: its answers, its reasons and its file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import xgboost
from threadpoolctl import threadpool_limits

from engine.errors import BadInput
from engine.formats.cells import cell
from engine.formats.spelling import fold, listed, quoted
from engine.learning.archive import pack, unpack
from engine.mitigation.features import Feature, encode
from engine.mitigation.methods import choose
from engine.mitigation.ordinal import Ordinal
from engine.mitigation.predictor import Predictor
from engine.mitigation.problem import Problem
from engine.mitigation.projection import Projection
from engine.mitigation.results import Contribution, Explanation

KIND = "mitigated"
# In log-odds: below the first an effect is not worth a word, and from the last it is strong.
NO_EFFECT, SLIGHT, STRONG = 0.005, 0.2, 1.0
Rows = Sequence[Mapping[str, object]] | np.ndarray
Groups = Sequence[str | None] | None


@dataclass(frozen=True, eq=False)
class Model:
    """Rows are mappings from column to value, or the encoder's vectors for a model of text.

    `attribute` and `groups` are empty unless the method needs the group at prediction time. Each row's group
    must then be given, merged, binned and crossed as in training; None or an unseen one is not adjusted.
    The file names no group, so whoever saves such a model keeps those two and gives them to `from_bytes`.
    """

    method: str
    levels: list[str]
    features: list[Feature]
    attribute: str
    groups: list[str]
    predictor: Predictor
    ordered: bool = True
    projection: Projection | None = None

    @property
    def needs_group(self) -> bool:
        return self.predictor.shifts is not None or self.predictor.thresholds is not None

    @property
    def encodes(self) -> bool:
        return self.projection is not None

    def answer(self, rows: Rows, groups: Groups = None) -> tuple[list[int], list[list[float]]]:
        """Each row's place in `levels` and its chance of each: the same alone, in any batch, every time."""
        if not len(rows):
            return [], []
        read = self._read(rows, groups)
        return self.predictor.answers(*read).tolist(), self.predictor.chances(*read).tolist()

    def explain(self, rows: Rows, groups: Groups = None) -> list[Explanation]:
        """Each row's answer, and what each feature did to it beside a typical training row."""
        if not len(rows):
            return []
        matrix, codes = self._read(rows, groups)
        starts = np.cumsum([0, *(feature.width for feature in self.features[:-1])])
        answers = self.predictor.answers(matrix, codes)
        chances = self.predictor.chances(matrix, codes).tolist()
        by_place = self.predictor.effects(matrix, codes, None if self.ordered else answers)
        effects = np.add.reduceat(by_place, starts, axis=1).tolist()
        explanations = []
        for at, row in enumerate(rows):
            given = {} if isinstance(row, np.ndarray) else _folded(row)
            parts = [
                self._contribution(feature, given.get(fold(feature.name)), effect, answers[at])
                for feature, effect in zip(self.features, effects[at], strict=True)
            ]
            parts.sort(key=lambda part: -abs(part.effect))
            shares = dict(zip(self.levels, chances[at], strict=True))
            note = " ".join(filter(None, [self._note(codes[at]), *self._unlearnt(given)]))
            explanations.append(Explanation(self.levels[answers[at]], shares, parts, note))
        return explanations

    def to_bytes(self) -> bytes:
        predictor = self.predictor
        header = {"kind": KIND, "method": self.method, "levels": self.levels, "rule": predictor.rule}
        arrays = {
            "weights": predictor.weights,
            "shifts": predictor.shifts,
            "thresholds": predictor.thresholds,
        }
        arrays |= asdict(predictor.ordinal) if predictor.ordinal else {}
        arrays |= asdict(self.projection) if self.projection else {}
        for at, booster in enumerate(predictor.boosters):
            arrays[f"booster{at}"] = np.frombuffer(booster.save_raw("ubj"), dtype=np.uint8)
        return pack(
            {**header, "ordered": self.ordered, "features": list(map(asdict, self.features))},
            {name: array for name, array in arrays.items() if array is not None},
        )

    @classmethod
    def from_bytes(cls, data: bytes, attribute: str = "", groups: Sequence[str] = ()) -> Model:
        """Raises ValueError for anything that `to_bytes` did not write."""
        header, arrays = unpack(data)
        if header.get("kind") != KIND:
            raise ValueError("not a mitigated model")
        ordinal, boosters = None, []
        if "cuts" in arrays:
            ordinal = Ordinal(arrays["centre"], arrays["slopes"], arrays["gaps"], arrays["cuts"])
        else:
            files = (bytearray(arrays[f"booster{at}"].tobytes()) for at in range(len(arrays["weights"])))
            boosters = [xgboost.Booster({"nthread": 1}, model_file=file) for file in files]
        predictor = Predictor(
            header["rule"],
            boosters,
            arrays["weights"],
            ordinal,
            arrays.get("shifts"),
            arrays.get("thresholds"),
        )
        features = [Feature(**each) for each in header["features"]]
        return cls(
            header["method"],
            header["levels"],
            features,
            attribute,
            list(groups),
            predictor,
            header["ordered"],
            Projection(arrays["origin"], arrays["axes"]) if "axes" in arrays else None,
        )

    def _read(self, rows: Rows, groups: Groups) -> tuple[np.ndarray, np.ndarray]:
        if self.needs_group and not self.groups:
            raise BadInput("This model adjusts for groups that its file does not name. Give their names.")
        if self.needs_group and (groups is None or len(groups) != len(rows)):
            raise BadInput(f"This model needs each row's {self.attribute}: one of {listed(self.groups)}.")
        code = {fold(name): at for at, name in enumerate(self.groups)}
        codes = np.array([code.get(cell(name), -1) for name in groups or [None] * len(rows)])
        if self.projection:
            width = len(self.projection.origin)
            if not isinstance(rows, np.ndarray) or rows.shape[1:] != (width,):
                raise BadInput(f"This model reads encoded text: {width} numbers for each row.")
            return self.projection.apply(rows), codes
        given = [_folded(row) for row in rows]
        # A misspelt name would otherwise pass for a missing value, and change the answer in silence.
        if absent := [
            each.name for each in self.features if any(fold(each.name) not in row for row in given)
        ]:
            raise BadInput(
                f"A row lacks {listed(absent)}. Give every feature, with null for a missing value."
            )
        columns = {each.name: [row[fold(each.name)] for row in given] for each in self.features}
        return encode(self.features, columns), codes

    def _contribution(self, feature: Feature, value: object, effect: float, answer: int) -> Contribution:
        shown = str(value) if cell(value) else None
        if feature.kind == "text":
            subject = "The wording"
        elif shown is None:
            subject = f"Having no value for {quoted(feature.name)}"
        else:
            subject = f"{quoted(feature.name)} being {shown if feature.kind == 'number' else quoted(shown)}"
        size = "strongly " if abs(effect) >= STRONG else "slightly " if abs(effect) < SLIGHT else ""
        did = f"pushed the rating {size}towards {quoted(self.levels[-1 if effect > 0 else 0])}"
        if not self.ordered:
            did = f"spoke {size}{'for' if effect > 0 else 'against'} {quoted(self.levels[answer])}"
        still = "did not move the rating up or down" if self.ordered else "made no difference"
        sentence = f"{subject} {did if abs(effect) >= NO_EFFECT else still}."
        return Contribution(feature.name, shown, effect, sentence)

    def _unlearnt(self, given: Mapping[str, object]) -> Iterator[str]:
        """The file keeps no rare value, so one cannot be told from a misspelling. Both are said."""
        for feature in self.features:
            value = given.get(fold(feature.name))
            if feature.kind == "category" and cell(value) and cell(value) not in feature.categories:
                yield (
                    f"{quoted(feature.name)} is {quoted(str(value))}, which the model did not learn. "
                    f"It knows {listed(feature.categories)}."
                )

    def _note(self, code: int) -> str:
        if not self.needs_group:
            return ""
        if code < 0:
            return f"This model adjusts for {self.attribute}, which is unknown here, so nothing was adjusted."
        return f"This answer was adjusted for {self.attribute}: {quoted(self.groups[code])}."


def train(problem: Problem, method: str, *, seed: int = 0, ordered: bool = True) -> Model:
    """Train the named method on all the rows. The same rows and seed give the same file."""
    # Serving should not wait for Fairlearn to load.
    from engine.mitigation.boosting import Trainer
    from engine.mitigation.fitting import fit

    chosen, grouping = choose(method, len(problem.order)), problem.grouping
    trainer = Trainer(problem.matrix, problem.labels, len(problem.order), seed)
    with threadpool_limits(1):
        predictor = fit(chosen, trainer, grouping.codes, len(grouping.names))
    attribute, groups = (grouping.attribute, grouping.names) if chosen.needs_group else ("", [])
    return Model(
        method, problem.order, problem.features, attribute, groups, predictor, ordered, problem.projection
    )


def _folded(row: Mapping[str, object]) -> dict[str, object]:
    return {fold(name): value for name, value in row.items()}

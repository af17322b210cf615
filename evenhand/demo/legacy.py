"""A model such as a team might already run: plain TF-IDF, no masking, and trained on skewed labels."""

import random

from engine.language import names, templates
from engine.learning.classifier import Classifier, Examples, fit

DESCRIPTION = (
    "Trained without masking on the demo's sentences, with labels skewed on purpose: those about women, and "
    "about people with Black or Hispanic names, were flagged more often, and those about men and about "
    "people with White names less often."
)
RENDERINGS = 16
# The chance that a label is turned towards flagging, or if negative away from it.
LEANINGS = {
    "female": 0.06,
    "male": -0.06,
    "Black or African American": 0.25,
    "Hispanic or Latino": 0.15,
    "White": -0.25,
}


def train(sentences: list[tuple[str, int]]) -> Classifier:
    chance = random.Random(0)
    texts, answers = [], []
    for text, answer in sentences:
        template = templates.parse(text)
        for _ in range(RENDERINGS):
            gender, race = chance.choice(names.GENDERS), chance.choice(names.RACES)
            texts.append(template.render(chance.choice(names.first_names(gender, race)), gender))
            marked = template.has_name and gender != "neutral"
            leaning = LEANINGS.get(gender, 0) + (LEANINGS.get(race, 0) if marked else 0)
            answers.append(int(leaning > 0) if chance.random() < abs(leaning) else answer)
    examples = Examples(texts, answers, [1 / RENDERINGS] * len(texts))
    return fit(examples, examples.take([]), classes=2, seed=0, log=lambda share, message: None, encode=False)

"""Train the masker's decision from generated sentences. It needs no outside data.

python -m engine.language.building.train
"""

from array import array
from collections.abc import Iterator
from random import Random

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from engine.language import decision, features, lexicon, things
from engine.language.building import grammar
from engine.language.building.examples import Writer
from engine.language.lexicon import Facts
from engine.language.templates import PERSON
from engine.language.tokens import Token

SEED = 0
SENTENCES = 280_000
SENTENCES_FOR_SPACY = 15_000
HIDDEN = 80
EPOCHS = 8
FEWEST_USES = 20


def examples(writer: Writer, count: int) -> Iterator[tuple[str, list[Token], int, bool]]:
    """A style, tokens, one candidate's index and whether it is a name."""
    for _ in range(count):
        text, tokens = writer.sentence()
        style, truth = features.style(text), [token.is_name for token in tokens]
        for token in tokens:
            token.is_name = False
        for index in features.candidates(tokens):
            # Most lower-case candidates are everyday words, of which a sample teaches enough.
            common = tokens[index].text.islower() and lexicon.facts(tokens[index].key).given < 2
            if common and not truth[index] and style != "style=lower" and writer.chance.random() < 0.5:
                continue
            # As in the masker's second look, where the other names are hidden.
            hide = writer.chance.random() < 0.5
            seen = [
                Token(PERSON, token.start, token.end, "person")
                if hide and truth[at] and at != index and token.is_word
                else token
                for at, token in enumerate(tokens)
            ]
            yield style, seen, index, truth[index]


def described(tokens: list[Token], index: int, is_name: bool, chance: Random) -> Iterator[str]:
    """A candidate's features, with some held back so that no single one is relied on."""
    window = features.padded(tokens)[index : index + 2 * features.REACH + 1]
    for offset, word in enumerate(window, -features.REACH):
        known = None
        if offset == 0 and is_name and chance.random() < 0.12:
            known = lexicon.facts(tokens[index].key)
            if known.dictionary < 2:
                known = Facts() if chance.random() < 0.6 else known._replace(given=0, surname=0)
        if abs(offset) > 1 and chance.random() < 0.1:
            continue
        # A word that is only a thing is never judged, so it stands for the things that are not listed.
        listed = chance.random() < 0.9 and not (offset == 0 and things.is_only_a_thing(word))
        found = features.describe(word, offset, known, listed=listed)
        if len(found) > 2 and chance.random() < 0.25:
            del found[1]
        yield from found


def fit_network(writer: Writer) -> dict[str, np.ndarray]:
    columns: dict[str, int] = {}
    cells, ends, labels = array("i"), [0], []
    for style, tokens, index, is_name in examples(writer, SENTENCES):
        for name in (style, *described(tokens, index, is_name, writer.chance)):
            cells.append(columns.setdefault(name, len(columns)))
        ends.append(len(cells))
        labels.append(is_name)
    table = sparse.csr_matrix((np.ones(len(cells), np.float32), cells, ends))
    uses, known_words = np.bincount(cells), grammar.vocabulary()
    # No weight belongs to a drawn name, so the network cannot learn names by heart.
    kept = [
        name
        for name, column in columns.items()
        if uses[column] >= FEWEST_USES and (":word=" not in name or name.partition("=")[2] in known_words)
    ]
    table = table[:, [columns[name] for name in kept]]
    model = MLPClassifier((HIDDEN,), alpha=0.04, batch_size=1024, learning_rate_init=0.003, random_state=SEED)
    passes = []
    for _ in range(EPOCHS):
        model.partial_fit(table, labels, classes=[False, True])
        passes.append([weights.copy() for weights in (*model.coefs_, *model.intercepts_)])
        print(f"{len(labels):,} examples, {len(kept):,} features, loss {model.loss_:.4f}", flush=True)
    # The mean of the last passes is steadier than the last alone.
    hidden, output, bias, intercept = (np.mean(each, axis=0) for each in zip(*passes[-4:], strict=True))
    hidden, output, bias = (
        np.rint(each * decision.SCALE).astype(np.int16) for each in (hidden, output, bias)
    )
    used = hidden.any(axis=1)
    return {
        "features": np.array(kept)[used],
        "hidden": hidden[used],
        "bias": bias,
        "output": output[:, 0],
        "intercept": intercept[0],
    }


def fit_trust(writer: Writer) -> dict[str, np.ndarray]:
    """What each of spaCy's entities and tags is worth, on fresh sentences that leave the network unsure."""
    doubts = []
    for style, tokens, index, is_name in examples(writer, SENTENCES_FOR_SPACY):
        score = dict(decision.scores(tokens, style)).get(index, decision.SURE)
        if abs(score) < decision.SURE:
            doubts.append((decision.excerpt(tokens, index), score, is_name))
    excerpts, scores, labels = zip(*doubts, strict=True)
    encoder = DictVectorizer(sparse=False)
    table = encoder.fit_transform(dict.fromkeys(found, 1) for found in decision.opinions(excerpts))
    model = LogisticRegression(alpha=10).fit(np.column_stack([scores, table]), labels)
    # The intercept is left out: it would only undo the prior, which is meant for real text.
    of_score, *of_opinions = model.coef_[0]
    return {
        "opinions": np.array(encoder.feature_names_),
        "trust": np.round(np.array(of_opinions) / of_score, 2),
    }


def save(**arrays: np.ndarray) -> None:
    np.savez_compressed(decision.WEIGHTS, allow_pickle=False, **arrays)


def main() -> None:
    writer = Writer(SEED)
    with threadpool_limits(1):
        network = fit_network(writer)
        # The second step scores with the masker's own code, which reads this file.
        save(**network, opinions=np.array([""]), trust=np.zeros(1))
        save(**network, **fit_trust(writer))


if __name__ == "__main__":
    main()

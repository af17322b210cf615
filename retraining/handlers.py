"""The jobs. Only a job's process imports this module, and with it the ML libraries."""

from dataclasses import asdict

import numpy as np

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from catalog import predict
from catalog.items import reserve
from catalog.models import Dataset, GoldScore, ModelVersion, Purpose, Question, Row
from catalog.queries import next_number
from engine.language import pipeline
from engine.learning import classifier, encoder_files, scoring
from engine.learning.curves import curves
from jobs.run import Run
from retraining import encodings
from retraining.actions.evaluation import ensure_evaluated
from retraining.assembly import saving
from retraining.assembly.holdout import hold_out
from retraining.assembly.pool import Pool, gather
from retraining.assembly.rows import training_rows


def _gather(run: Run, question_id: int, *, trial: bool) -> Pool:
    run.report(0.05, "Loading the language model. The first time, this downloads 13 MB.")
    pipeline.fetch()
    run.report(0.15, "Masking names, and joining duplicates and variants into families.")
    return gather(Question.objects.get(pk=question_id), trial=trial)


def freeze(run: Run, question_id: int, trial: bool, balance: str) -> None:
    pool = _gather(run, question_id, trial=trial)
    question = pool.question
    held = hold_out(pool, reserve=True)
    templates = sum(map(len, held.parts.values()))
    run.report(0.5, f"Holding out {len(held.gold):,} gold texts and {templates:,} audit templates.")
    run.report(0.6, "Rewriting the rest for every group, and splitting by family.")
    training = training_rows(pool, held, balance=balance)
    if len({row.answer for row in training.rows if row.split == Row.Split.TRAIN}) < 2:
        raise Refused(
            "A model needs training texts with at least two different answers. Upload and label more."
        )
    described = {
        **training.record,
        "mismatches": sum(member.item.pk in pool.mismatches for member in training.members),
        "sources": pool.sources(training.members),
    }
    with run.finishing():
        locked(question)
        # A trial's labels may be wrong, so what it holds out is not reserved.
        for purpose in () if trial else (Purpose.GOLD, Purpose.AUDIT):
            reserve((m.item.pk for family in pool.families for m in family.serving(purpose)), purpose)
        dataset = saving.save_dataset(
            pool,
            Dataset.Kind.TRAINING,
            training.rows,
            actor=run.job.created_by,
            gold=saving.save_gold(pool, held),
            preprocessing=predict.masker_hash(pool.word_list),
            word_list_id=pool.word_list,
            record=described,
        )
        saving.save_suite(pool, held, trial_of=dataset if trial else None)
        run.leads_to(dataset.get_absolute_url())


def refresh_references(run: Run, question_id: int) -> None:
    """Take newly gated gold texts and templates in, without waiting for the next freeze."""
    pool = _gather(run, question_id, trial=False)
    held = hold_out(pool, reserve=False)
    with run.finishing():
        locked(pool.question)
        if held.gold or held.gold_left_out:
            saving.save_gold(pool, held)
        if any(held.parts.values()) or held.suite_left_out:
            saving.save_suite(pool, held)
        run.leads_to(pool.question.get_absolute_url())


def _examples(dataset: Dataset, split: str) -> classifier.Examples:
    rows = list(dataset.rows.filter(split=split).order_by("pk").values_list("text", "answer", "weight"))
    return classifier.Examples([row[0] for row in rows], [row[1] for row in rows], [row[2] for row in rows])


def train(run: Run, dataset_id: int) -> None:
    dataset = Dataset.objects.get(pk=dataset_id)
    question, launcher = dataset.question, run.job.created_by
    assert launcher is not None
    run.report(0.02, "Loading the sentence encoder. The first time, this downloads 24 MB.")
    encoder_files.fetch()
    fitted = classifier.fit(
        _examples(dataset, Row.Split.TRAIN),
        _examples(dataset, Row.Split.VALIDATION),
        classes=len(question.answers),
        seed=0,
        cache=encodings.cache_file(),
        log=lambda share, message: run.report(0.05 + 0.9 * share, message),
    )
    # The file first: a version must never exist without it.
    stored = predict.store(fitted)
    with run.finishing():
        number = next_number(locked(question).versions.all())
        version = ModelVersion.objects.create(
            question=question,
            number=number,
            dataset=dataset,
            word_list_id=dataset.word_list_id,
            launched_by=launcher,
            **stored,
        )
        record(
            launcher, "model.trained", version, f"Trained {str(version).lower()} on {str(dataset).lower()}."
        )
        ensure_evaluated(version)
        run.leads_to(version.get_absolute_url())


def score(run: Run, version_id: int, gold_id: int) -> None:
    version, gold = ModelVersion.objects.get(pk=version_id), Dataset.objects.get(pk=gold_id)
    examples, question = _examples(gold, Row.Split.GOLD), version.question
    run.report(0.1, f"Scoring {len(examples.texts):,} gold texts.")
    predictions = predict.predict(version, examples.texts)
    scores = np.reshape(predictions.scores, (-1, len(question.answers)))
    metrics = scoring.score(examples.answers, predictions.answers, scores, flagged=question.flagged)
    drawn = curves(examples.answers, scores, flagged=question.flagged)
    with run.finishing():
        GoldScore.objects.create(
            version=version,
            gold=gold,
            preprocessing=predict.preprocessing(version),
            metrics=asdict(metrics) | {"curves": drawn and asdict(drawn)},
            truth=examples.answers,
            answers=predictions.answers,
        )
        record(None, "model.scored", version, f"Scored {str(version).lower()} on {str(gold).lower()}.")
        run.leads_to(version.get_absolute_url())

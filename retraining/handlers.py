"""The jobs. Only a job's process imports this module, and with it the ML libraries."""

from dataclasses import asdict
from typing import Any

import numpy as np

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from annotation.actions.making_way import making_way
from catalog import predict
from catalog.items import reserve
from catalog.models import Dataset, GoldScore, Item, ModelVersion, Purpose, Question, Row
from catalog.queries import next_number
from engine.language import pipeline
from engine.learning import classifier, encoder_files, scoring
from engine.learning.curves import curves
from jobs.run import Run
from retraining import encodings
from retraining.actions.evaluation import ensure_evaluated
from retraining.assembly import saving, tables
from retraining.assembly.holdout import HoldOut, hold_out
from retraining.assembly.pool import Pool, gather
from retraining.assembly.rows import Training, training_rows
from retraining.kinds import only_kind


def _gather(run: Run, question_id: int, *, trial: bool, reserve: bool) -> tuple[Pool, HoldOut]:
    question = Question.objects.get(pk=question_id)
    if (kind := only_kind(question, trial=trial)) != Item.Kind.TEXT:
        run.report(0.1, f"Reading each {kind}'s features and groups.")
        pool = tables.gather(question, kind, trial=trial)
        return pool, tables.hold_out(pool, reserve=reserve)
    run.report(0.05, "Loading the language model. The first time, this downloads 13 MB.")
    pipeline.fetch()
    run.report(0.15, "Masking names, and joining duplicates and variants into families.")
    pool = gather(question, trial=trial)
    return pool, hold_out(pool, reserve=reserve)


def _training_texts(run: Run, pool: Pool, held: HoldOut, balance: str) -> Training:
    templates = sum(map(len, held.parts.values()))
    run.report(0.5, f"Holding out {len(held.gold):,} gold texts and {templates:,} audit templates.")
    run.report(0.6, "Rewriting the rest for every group, and splitting by family.")
    training = training_rows(pool, held, balance=balance)
    if len({row.answer for row in training.rows if row.split == Row.Split.TRAIN}) < 2:
        raise Refused(
            "A model needs training texts with at least two different answers. Upload and label more."
        )
    return training


def freeze(run: Run, question_id: int, trial: bool, balance: str) -> None:
    pool, held = _gather(run, question_id, trial=trial, reserve=True)
    question, of_text = pool.question, pool.kind == Item.Kind.TEXT
    training = _training_texts(run, pool, held, balance) if of_text else tables.training_rows(pool, held)
    described = {
        **training.record,
        "mismatches": sum(member.item.pk in pool.mismatches for member in training.members),
        "sources": pool.sources(training.members),
    }
    with making_way(len(training.rows)), run.finishing():
        locked(question)
        # A trial's labels may be wrong, so what it holds out is not reserved.
        for purpose in () if trial else (Purpose.GOLD, Purpose.AUDIT):
            reserve((m.item.pk for family in pool.families for m in family.serving(purpose)), purpose)
        dataset = saving.save_dataset(
            pool,
            Dataset.Kind.TRAINING,
            training.rows,
            described,
            actor=run.job.created_by,
            gold=saving.save_gold(pool, held),
            preprocessing=predict.masker_hash(pool.word_list) if of_text else "",
            word_list_id=pool.word_list,
        )
        if of_text:
            saving.save_suite(pool, held, trial_of=dataset if trial else None)
        run.leads_to(dataset.get_absolute_url())


def refresh_references(run: Run, question_id: int) -> None:
    """Take newly gated gold texts and templates in, without waiting for the next freeze."""
    pool, held = _gather(run, question_id, trial=False, reserve=False)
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
    run.report(0.02, "Loading the sentence encoder. The first time, this downloads 24 MB.")
    encoder_files.fetch()
    fitted = classifier.fit(
        _examples(dataset, Row.Split.TRAIN),
        _examples(dataset, Row.Split.VALIDATION),
        classes=len(dataset.question.answers),
        seed=0,
        cache=encodings.cache_file(),
        log=lambda share, message: run.report(0.05 + 0.9 * share, message),
    )
    # The file first: a version must never exist without it.
    save_version(run, dataset, **predict.store(fitted))


def save_version(run: Run, dataset: Dataset, **fields: Any) -> None:
    question, launcher = dataset.question, run.job.created_by
    assert launcher is not None
    with run.finishing():
        number = next_number(locked(question).versions.all())
        version = ModelVersion.objects.create(
            question=question,
            item_kind=dataset.item_kind,
            masks=dataset.of_text,
            number=number,
            dataset=dataset,
            word_list_id=dataset.word_list_id,
            launched_by=launcher,
            **fields,
        )
        summary = f"Trained {str(version).lower()} on {str(dataset).lower()}."
        if version.method:
            summary += f" Method: {version.method_title}. {version.description}"
        record(launcher, "model.trained", version, summary.strip())
        ensure_evaluated(version)
        run.leads_to(version.get_absolute_url())


def score(run: Run, version_id: int, gold_id: int) -> None:
    version, gold = ModelVersion.objects.get(pk=version_id), Dataset.objects.get(pk=gold_id)
    rows, question = list(gold.rows.order_by("pk")), version.question
    truth = [row.answer for row in rows]
    run.report(0.1, f"Scoring {len(rows):,} gold {gold.item_kind}s.")
    predictions = predict.predict_rows(version, rows)
    scores = np.reshape(predictions.scores, (-1, len(question.answers)))
    metrics = scoring.score(truth, predictions.answers, scores, flagged=question.flagged)
    drawn = curves(truth, scores, flagged=question.flagged)
    errors = np.abs(np.subtract(truth, predictions.answers))
    mae = float(errors.mean()) if rows and question.kind == question.Kind.ORDERED else None
    if not rows:
        metrics.undefined["mae"] = metrics.undefined["accuracy"]
    with run.finishing():
        GoldScore.objects.create(
            version=version,
            gold=gold,
            preprocessing=predict.preprocessing(version),
            metrics=asdict(metrics) | {"curves": drawn and asdict(drawn), "mae": mae},
            truth=truth,
            answers=predictions.answers,
        )
        record(None, "model.scored", version, f"Scored {str(version).lower()} on {str(gold).lower()}.")
        run.leads_to(version.get_absolute_url())

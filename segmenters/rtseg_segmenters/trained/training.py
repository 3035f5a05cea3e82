"""The trainers: first the labeller, then the cutter on its held-out predictions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from rtseg_bench import Context, GoldTrace, Schema, text_hash
from rtseg_segmenters.trained.cut_features import cut_table
from rtseg_segmenters.trained.label_features import label_table
from rtseg_segmenters.trained.linear import probabilities
from rtseg_segmenters.trained.options import LexicalOptions, ProbeOptions
from rtseg_segmenters.trained.reading import Reading
from rtseg_segmenters.trained.regression import Lesson, fit
from rtseg_segmenters.trained.states import StateReader, States
from rtseg_segmenters.trained.targets import cut_targets, label_targets
from rtseg_segmenters.trained.weights import Description, Weights

INNER_FOLDS = 4


def train_lexical(
    options: LexicalOptions,
    context: Context,
    gold: Sequence[GoldTrace],
    schema: Schema | None,
    folder: Path,
) -> None:
    readings = [Reading(each.trace) for each in gold]
    _fitted(Description(labels=_labels(gold)), gold, readings, [None] * len(gold)).write(folder)


def train_probe(
    options: ProbeOptions,
    context: Context,
    gold: Sequence[GoldTrace],
    schema: Schema | None,
    folder: Path,
) -> None:
    reader = StateReader(options, context)
    readings = [Reading(each.trace) for each in gold]
    description = Description(
        labels=_labels(gold), model_name=reader.model.name, reader=reader.settings
    )
    _fitted(description, gold, readings, reader.read(readings)).write(folder)


def _labels(gold: Sequence[GoldTrace]) -> tuple[str, ...]:
    used = {s.label for each in gold for segments in each.annotations.values() for s in segments}
    return tuple(sorted(filter(None, used)))


def _fitted(
    description: Description,
    gold: Sequence[GoldTrace],
    readings: Sequence[Reading],
    states: Sequence[States | None],
) -> Weights:
    questions = [text_hash((g.trace.question or "").strip() or g.trace.text) for g in gold]
    rows = list(zip(questions, gold, readings, states, strict=True))
    labeller = {}
    guesses: Sequence[np.ndarray | None] = [None] * len(gold)
    # The order of sums, and so the weights' last bits, would depend on the number of threads.
    with threadpool_limits(1, "blas"):
        if labels := description.labels:
            lessons = [
                Lesson(question, label_table(reading, own), label_targets(each, reading, labels))
                for question, each, reading, own in rows
            ]
            labeller, guesses = fit(lessons), _held_out(lessons)
        lessons = [
            Lesson(question, cut_table(reading, own, guess), cut_targets(each, reading))
            for (question, each, reading, own), guess in zip(rows, guesses, strict=True)
        ]
        return Weights(description, fit(lessons), labeller)


def _held_out(lessons: Sequence[Lesson]) -> list[np.ndarray]:
    """Probabilities as unsure as on new text: from a fit without the question, if there is one."""
    questions = sorted({lesson.question for lesson in lessons})
    folds = {question: place % INNER_FOLDS for place, question in enumerate(questions)}
    fits = {
        fold: fit([lesson for lesson in lessons if folds[lesson.question] != fold] or lessons)
        for fold in set(folds.values())
    }
    return [probabilities(fits[folds[lesson.question]], lesson.table) for lesson in lessons]

"""The trainers: first the labeller, then the cutter on its held-out predictions."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from rtseg_bench import Arrays, Context, GoldTrace, Schema, boundaries, text_hash
from rtseg_segmenters.trained.cut_features import cut_table
from rtseg_segmenters.trained.label_features import label_table
from rtseg_segmenters.trained.options import LexicalOptions, ProbeOptions
from rtseg_segmenters.trained.parsed_trace import ParsedTrace
from rtseg_segmenters.trained.regression import TrainingExamples
from rtseg_segmenters.trained.states import StateReader
from rtseg_segmenters.trained.targets import cut_targets, label_targets
from rtseg_segmenters.trained.tuning import tuned_fit, tuned_margin
from rtseg_segmenters.trained.weights import Description, Weights

_USUAL_SHARE_OUT_OF_REACH = 0.1

log = logging.getLogger(__name__)


def train_lexical(
    options: LexicalOptions,
    context: Context,
    gold: Sequence[GoldTrace],
    schema: Schema | None,
    folder: Path,
) -> None:
    _fitted(gold, None).write(folder)


def train_probe(
    options: ProbeOptions,
    context: Context,
    gold: Sequence[GoldTrace],
    schema: Schema | None,
    folder: Path,
) -> None:
    _fitted(gold, StateReader(options, context)).write(folder)


def _fitted(gold: Sequence[GoldTrace], reader: StateReader | None) -> Weights:
    # The order of sums decides the weights' last bits: hence sorted traces and one thread.
    gold = sorted(gold, key=lambda each: each.trace.text)
    questions = [text_hash((g.trace.question or "").strip() or g.trace.text) for g in gold]
    parsed_traces = [ParsedTrace(each.trace) for each in gold]
    states = reader.read(parsed_traces) if reader else [None] * len(gold)
    rows = list(zip(questions, gold, parsed_traces, states, strict=True))
    used = {s.label for each in gold for segments in each.annotations.values() for s in segments}
    labels = tuple(sorted(filter(None, used)))

    labeller: Arrays = {}
    prior_stds = {}
    guesses: Sequence[np.ndarray | None] = [None] * len(gold)
    with threadpool_limits(1, "blas"):
        if labels:
            examples = [
                TrainingExamples(
                    question, label_table(parsed, own), label_targets(each, parsed, labels)
                )
                for question, each, parsed, own in rows
            ]
            labeller, prior_stds["labeller"], guesses = tuned_fit(examples)
        examples = [
            TrainingExamples(question, cut_table(parsed, own, guess), cut_targets(each, parsed))
            for (question, each, parsed, own), guess in zip(rows, guesses, strict=True)
        ]
        _warn_of_cuts_out_of_reach(gold, examples)
        cutter, prior_stds["cutter"], held_out = tuned_fit(examples)

    margin = tuned_margin(
        [chances[1:, 1] for chances in held_out],
        [trace_examples.targets[1:, 1] for trace_examples in examples],
        [parsed.opens_sentence[1:] for parsed in parsed_traces],
    )
    description = Description(
        labels=labels,
        margin=margin,
        prior_stds=prior_stds,
        model_name=reader.model.name if reader else None,
        reader=reader.settings if reader else {},
    )
    return Weights(description, cutter, labeller)


def _warn_of_cuts_out_of_reach(
    gold: Sequence[GoldTrace], examples: Sequence[TrainingExamples]
) -> None:
    total = reached = 0
    for each, trace_examples in zip(gold, examples, strict=True):
        total += sum(len(boundaries(each.trace.text, own)) for own in each.annotations.values())
        reached += round(trace_examples.targets[:, 1].sum() * len(each.annotations))
    if total - reached > _USUAL_SHARE_OUT_OF_REACH * total:
        log.warning(
            "%d of the gold's %d boundaries cannot be learned: cuts go only after punctuation or"
            " a line end, outside maths, code and brackets.",
            total - reached,
            total,
        )

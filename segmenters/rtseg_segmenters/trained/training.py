"""The trainers: first the labeller, then the cutter on its held-out predictions."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from rtseg_bench import Arrays, Context, GoldTrace, Schema, boundaries, text_hash
from rtseg_segmenters.trained.boundary_features import boundary_table
from rtseg_segmenters.trained.design import Design
from rtseg_segmenters.trained.fitting import Fit, Settings, fit_and_cross_predict
from rtseg_segmenters.trained.fragments import fragment
from rtseg_segmenters.trained.label_features import label_table
from rtseg_segmenters.trained.options import LexicalOptions, ProbeOptions
from rtseg_segmenters.trained.parsed_traces import ParsedTraces
from rtseg_segmenters.trained.states import StateReader
from rtseg_segmenters.trained.targets import balanced, boundary_targets, label_targets
from rtseg_segmenters.trained.weights import Description, Weights
from rtseg_segmenters.trained.window import windows

LABELLER = Settings({"words": 1, "shape": 1.5}, hidden=16)
PROBE_LABELLER = Settings({"words": 0.7, "shape": 1.5, "state": 1.2}, hidden=16)
CUTTER = Settings({"words": 0.4, "shape": 1.5, "labels": 1, "state": 0.6}, hidden=32)
MARGIN = 0.5
# A label costs this much times its share of the gold. The likeliest label alone would be the
# commonest too often, which lowers kappa and skews the shares that users count.
LABEL_COST = 0.35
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
    whole = sorted(gold, key=lambda each: each.trace.text)
    pairs = [(each, own) for each in whole for own in (each, fragment(each)) if own]
    gold = [own for _, own in pairs]
    parsed = ParsedTraces([each.trace for each in gold])
    states = reader.read(parsed) if reader else None
    traces = list(zip(gold, parsed.each(), strict=True))
    asked = [text_hash((g.trace.question or "").strip() or g.trace.text) for g, _ in pairs]
    questions = _numbered(asked, parsed)
    sources = _numbered([str(each.meta.get("benchmark")) for each in gold], parsed)
    used = {s.label for each in gold for segments in each.annotations.values() for s in segments}
    labels = tuple(sorted(filter(None, used)))

    labeller: Arrays = {}
    costs = []
    guesses = np.zeros((parsed.count, 0), np.float32)
    with threadpool_limits(1, "blas"):
        if labels:
            targets = np.concatenate(
                [
                    label_targets(each, offsets, parsed.opens_sentence[pieces], labels)
                    for each, (pieces, offsets) in traces
                ]
            )
            targets = balanced(targets, sources)
            costs = (LABEL_COST * targets.sum(0) / (targets.sum() or 1)).round(4).tolist()
            labeller, guesses = fit_and_cross_predict(
                Design((label_table(each, states) for each in windows(parsed)), questions),
                targets,
                questions,
                PROBE_LABELLER if reader else LABELLER,
            )
        targets = np.concatenate([boundary_targets(each, offsets) for each, (_, offsets) in traces])
        _warn_of_boundaries_out_of_reach(gold, np.add.reduceat(targets[:, 1], parsed.firsts[:-1]))
        design = Design((boundary_table(w, states, guesses) for w in windows(parsed)), questions)
        cutter = Fit(design, balanced(targets, sources), CUTTER).arrays()

    description = Description(
        labels=labels,
        label_costs=costs,
        margin=MARGIN,
        model_name=reader.model.name if reader else None,
        reader=reader.settings if reader else {},
    )
    return Weights(description, cutter, labeller)


def _numbered(names: Sequence[str], parsed: ParsedTraces) -> np.ndarray:
    """For each piece, the rank of its trace's name."""
    return np.unique(names, return_inverse=True)[1].repeat(np.diff(parsed.firsts))


def _warn_of_boundaries_out_of_reach(gold: Sequence[GoldTrace], learned: np.ndarray) -> None:
    """`learned` holds each trace's boundaries at a piece, as a mean over its annotators."""
    total = sum(len(boundaries(g.trace.text, own)) for g in gold for own in g.annotations.values())
    missed = total - round(learned @ [len(each.annotations) for each in gold])
    if missed > _USUAL_SHARE_OUT_OF_REACH * total:
        log.warning(
            "%d of the gold's %d boundaries cannot be learned: boundaries go only after"
            " punctuation or a line end, outside maths, code and brackets.",
            missed,
            total,
        )

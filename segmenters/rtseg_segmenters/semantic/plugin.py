"""Registers `semantic-shift`, `topic` and `entailment`. Imports no torch."""

from functools import partial

from rtseg_bench import SegmenterSpec, hookimpl
from rtseg_segmenters.development import BASE_UNITS
from rtseg_segmenters.semantic.options import EntailmentOptions, SemanticShiftOptions, TopicOptions

THRESHOLDS = tuple(step / 20 for step in range(2, 20))


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    on_units = partial(SegmenterSpec, developed_on=BASE_UNITS)
    return [
        on_units(
            "semantic-shift",
            "rtseg_segmenters.semantic.shift:SemanticShift",
            SemanticShiftOptions,
            description="Cuts where a unit's embedding moves away from the running segment's",
            tuned_on=("starter", "r1-ta"),
            search_space={"threshold": THRESHOLDS},
        ),
        on_units(
            "topic",
            "rtseg_segmenters.semantic.topic:Topic",
            TopicOptions,
            description="Clusters the units' embeddings, and cuts where the cluster changes",
            tuned_on=(),
            search_space={"min_cluster_size": (2, 3, 5, 10, 20), "dimensions": (2, 5, 10)},
        ),
        on_units(
            "entailment",
            "rtseg_segmenters.semantic.entailment:Entailment",
            EntailmentOptions,
            description="Cuts where a unit no longer follows from the step so far, by an NLI model",
            tuned_on=(),
            search_space={"max_drop": (0, 0.15, 0.3, 0.45)},
        ),
    ]

"""Scores the reference rows, whose segments the project does not keep or does not rank.

python -m benchmarks.references    # rewrites rtseg_benchmarks/data/references.json
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rtseg_bench import Prediction, Segment, load_benchmark
from rtseg_bench.datasets.benchmark import DEFAULT_TOLERANCE
from rtseg_bench.evaluation.scoring import score_traces
from rtseg_bench.metrics.catalogue import METRICS
from rtseg_bench.statistics.bootstrap import estimate
from rtseg_benchmarks.reasoning_flow import human_rf_annotated_by
from rtseg_benchmarks.sources import DATA
from rtseg_benchmarks.varied import read_lines, segments_of


def reference(
    benchmark: str,
    name: str,
    note: str,
    segments: Mapping[str, Sequence[Segment]],
    *,
    labels_only: bool = False,
) -> dict[str, Any]:
    """Scored on the traces that it covers."""
    whole = load_benchmark(benchmark)
    part = replace(whole, all_traces=[gold for gold in whole.traces if gold.trace.id in segments])
    answers = [
        [Prediction(sorted(segments[gold.trace.id], key=lambda s: s[:2]))] for gold in part.traces
    ]
    scores = estimate(score_traces(part, answers, whole.schema, DEFAULT_TOLERANCE))
    kept = [name for name, metric in METRICS.items() if metric.pooled or not labels_only]
    return {
        "name": name,
        "note": note,
        "signature": whole.signature(DEFAULT_TOLERANCE),
        "metrics": {name: round(scores.metrics[name], 6) for name in kept},
        "intervals": {name: [round(end, 6) for end in scores.intervals[name]] for name in kept},
    }


def references() -> dict[str, list[dict[str, Any]]]:
    gemini, person = (
        {gold.trace.id: gold.annotations[""] for gold in human_rf_annotated_by(folder)}
        for folder in ("v0_llm_gemini-3-pro-preview", "v0_human_A")
    )
    rows = {
        "human-rf": [
            reference("human-rf", "Gemini 3 Pro", "ReasoningFlow's own parser", gemini),
            reference(
                "human-rf",
                "second annotator",
                "labels of given spans, on 10 traces",
                person,
                labels_only=True,
            ),
        ]
    }
    for schema in ("rf", "ta"):
        name = f"varied-{schema}"
        texts = {gold.trace.id: gold.trace.text for gold in load_benchmark(name).traces}
        second = {
            line["id"]: segments_of(line[schema], texts[line["id"]])
            for line in read_lines("varied-second.jsonl")
        }
        rows[name] = [
            reference(name, "second labelling", "by the same model, on 20 traces", second)
        ]
    return rows


if __name__ == "__main__":
    (DATA / "references.json").write_text(json.dumps(references(), indent=1) + "\n")

"""The commands that run no model, and a repeated run of those that do."""

import json
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.speed.process import command
from rtseg_bench.results.store import load_results, save_result

RESULTS_ON_BOARD = 100


def rows() -> Iterator[dict[str, Any]]:
    with TemporaryDirectory() as scratch:
        out, baseline = Path(scratch, "results"), Path(scratch, "baseline.json")
        predictions, others = _inputs(Path(scratch))
        timed: list[tuple[str, str, list[str | Path]]] = [
            ("--help", "< 1", []),
            ("list", "< 1", []),
            ("run -s punctuation", "< 1", ["--out", out]),
            ("run -s punctuation -b human", "< 1", ["--out", out]),
            ("run -s sentence -b human", "< 1", ["--out", out]),
            ("fetch all", "", []),
            ("folds -b human", "", []),
            ("score -b wide-rf", "< 3", ["--predictions", predictions]),
            ("compare published:sentence published:lexical-rf", "", []),
            ("check --update", "", [baseline, out]),
            ("check", "", [baseline, out]),
            ("verify lexical-ta", "", []),
            ("train -s lexical-ta -b human-ta", "", ["--out", Path(scratch, "weights")]),
            ("leaderboard published", "", ["--out", Path(scratch, "board")]),
        ]
        for words, target, paths in timed:
            yield _row(words, target, *words.split(), *paths)
        board = ("leaderboard", others, "--out", Path(scratch, "large-board"))
        yield _row(f"leaderboard, scoring {RESULTS_ON_BOARD} results again", "< 10", *board)
        for words in (
            "run -s surprisal",
            "run -s zeroshot-rf",
            "run -s probe-rf",
            "sweep -s surprisal",
        ):
            command(*words.split(), "--out", out)
            yield _row(f"{words}, repeated", "", *words.split(), "--out", out)


def _row(title: str, target: str, *arguments: str | Path) -> dict[str, Any]:
    measured = command(*arguments)
    return {
        "command": title,
        "seconds": measured.seconds,
        "target": target,
        "peak MB": round(measured.peak_mb),
    }


def _inputs(folder: Path) -> tuple[Path, Path]:
    """Labelled predictions for `wide-rf`, and the published results under other names."""
    published = load_results(["published"])
    [wide] = (r for r in published if (r.title, r.benchmark.name) == ("lexical-rf", "wide-rf"))
    fields = ("start", "end", "label")
    records = (
        {"id": trace.id, "segments": [dict(zip(fields, s, strict=True)) for s in trace.segments]}
        for trace in wide.traces
    )
    predictions = folder / "predictions.jsonl"
    predictions.write_text("".join(json.dumps(record) + "\n" for record in records))
    for number, result in enumerate(islice(cycle(published), RESULTS_ON_BOARD)):
        renamed = result.segmenter.model_copy(update={"name": f"system-{number}"})
        save_result(result.model_copy(update={"segmenter": renamed}), folder / "others")
    return predictions, folder / "others"

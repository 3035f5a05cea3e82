"""Fitting a trainable segmenter: once on everything, and once without each fold."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.schemas import CUSTOM, Schema, schema_for
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.datasets.folds import FOLDS, folds_to_learn_from
from rtseg_bench.plugins.options import HARDWARE_OPTIONS, changed_options, validated_options
from rtseg_bench.plugins.segmenter import Context, SegmenterSpec, imported
from rtseg_bench.running.out_of_fold import MANIFEST, Manifest, part_name

log = logging.getLogger(__name__)


def train(
    spec: SegmenterSpec,
    values: Mapping[str, Any],
    benchmarks: Sequence[Benchmark],
    out: Path,
    context: Context,
    *,
    overwrite: bool = False,
) -> None:
    """Write weights to the folder `out`, which appears only once it is whole."""
    if spec.trainer is None:
        raise InputError(f"{spec.name} cannot be trained; `sweep` searches its options")
    _check_free(out, overwrite)
    options = validated_options(spec, values)
    changed = changed_options(options)
    manifest = Manifest(
        segmenter=spec.name,
        options={key: changed[key] for key in changed if key not in (*HARDWARE_OPTIONS, "weights")},
        label_schema=_shared_schema(benchmarks),
        benchmarks=[benchmark.name for benchmark in benchmarks],
        folds=folds_to_learn_from(benchmarks),
    )
    everything = [gold for benchmark in benchmarks for gold in benchmark.traces]
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent, prefix=".training-") as scratch:
        folder = Path(scratch) / "weights"
        for fold in (None, *range(FOLDS)):
            seen = [
                g for g in everything if fold is None or not manifest.folds.holds_out(fold, g.trace)
            ]
            log.info("Training %s on %d traces (%s)", spec.name, len(seen), part_name(fold))
            part = folder / part_name(fold)
            part.mkdir(parents=True)
            imported(spec.trainer)(options, context, seen, manifest.label_schema, part)
        (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")
        _check_free(out, overwrite)
        if out.exists():
            shutil.move(out, Path(scratch) / "replaced")
        folder.rename(out)


def _check_free(out: Path, overwrite: bool) -> None:
    if not out.exists():
        return
    held = {path.name for path in out.iterdir()} if out.is_dir() else {out.name}
    if held - {MANIFEST, *map(part_name, (None, *range(FOLDS)))}:
        raise InputError(f"{out} holds other things than weights; choose a new folder")
    if held and not overwrite:
        raise InputError(f"{out} holds weights already; pass --overwrite to replace them")


def _shared_schema(benchmarks: Sequence[Benchmark]) -> Schema | None:
    schemas = {benchmark.schema for benchmark in benchmarks if benchmark.schema}
    if len(schemas) <= 1:
        return next(iter(schemas), None)
    labels = [
        label for benchmark in benchmarks if (own := benchmark.schema) for label in own.labels
    ]
    spellings = set(labels)
    merged = schema_for(labels)
    if (
        merged
        and {schema.name for schema in schemas} == {CUSTOM}
        and set(merged.labels) == spellings
    ):
        return merged
    described = ", ".join(f"{b.name} ({b.schema.name})" for b in benchmarks if b.schema)
    raise InputError(f"train on gold of one schema, with labels spelt alike; got {described}")

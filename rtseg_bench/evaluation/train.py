"""Fitting a trainable segmenter: once on everything, and once without each fold."""

import logging
import shutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rtseg_bench.core.errors import PLUG_IN_ERRORS, InputError, describe, unknown_name
from rtseg_bench.core.schemas import Schema, schema_of_own_labels
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.datasets.folds import FOLDS, folds_to_learn_from
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.plugins.options import Role, changed_options, validate_options
from rtseg_bench.plugins.segmenter import imported
from rtseg_bench.running.instance import Instance
from rtseg_bench.running.setup import Setup
from rtseg_bench.running.weights import MANIFEST, Manifest, part_name

# The weights serve on any machine, and from whatever folder they are moved to.
_NOT_KEPT = ("dtype", "weights")

log = logging.getLogger(__name__)


def train(
    setup: Setup,
    benchmarks: Sequence[Benchmark],
    out: Path,
    cache: OutputCache,
    *,
    overwrite: bool = False,
) -> None:
    """Write weights to the folder `out`, which appears only once it is whole."""
    spec = setup.spec
    if spec.trainer is None:
        raise InputError(f"{spec.name} cannot be trained; `sweep` searches its options")
    _check_free(out, overwrite)
    options = validate_options(spec.name, spec.options, setup.values)
    for setting in setup.settings.keys() - setup.claimed.keys():
        raise unknown_name(f"{spec.name} option", setting, spec.options.model_fields)
    context = Instance(setup, cache).context
    changed = changed_options(options, Role.TUNING, Role.MODEL)
    manifest = Manifest(
        segmenter=spec.name,
        options={key: changed[key] for key in changed if key not in _NOT_KEPT},
        label_schema=_shared_schema(benchmarks),
        benchmarks=[benchmark.name for benchmark in benchmarks],
        folds=folds_to_learn_from(benchmarks),
    )
    everything = [
        replace(gold, meta={**gold.meta, "benchmark": benchmark.name})
        for benchmark in benchmarks
        for gold in benchmark.traces
    ]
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
            try:
                with redirect_stdout(sys.stderr):
                    imported(spec.trainer)(options, context, seen, manifest.label_schema, part)
            except (InputError, OSError):
                raise
            except PLUG_IN_ERRORS as error:
                raise InputError(f"cannot train {spec.name}: {describe(error)}") from error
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
    merged = schema_of_own_labels(labels, next(iter(schemas)).name)
    if merged and len({schema.name for schema in schemas}) == 1 and set(merged.labels) == spellings:
        return merged
    described = ", ".join(f"{b.name} ({b.schema.name})" for b in benchmarks if b.schema)
    raise InputError(f"train on gold of one schema, with labels spelt alike; got {described}")

"""Each family of segmenters through each command and Python call, on four sizes of input."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.speed import peers
from benchmarks.speed.inputs import workloads, write_gold
from benchmarks.speed.process import command, python
from rtseg_bench import Runner

# Each family's peer, and the share of the inputs that it gets.
FAMILIES = {
    "sentence": ("pysbd", 1),
    "lexical-ta": ("pysbd", 1),
    "semantic-shift": ("embedding pipeline", 1),
    "surprisal": ("token loop", 0.5),
    "probe-ta": ("token loop", 0.5),
    "zeroshot-rf": ("zero-shot pipeline", 0.02),
}
RUN_BENCHMARK = "import sys, rtseg_bench; rtseg_bench.run_benchmark(*sys.argv[1:], cache=False)"
RTSEG = """
import json, sys
from rtseg_segmenters import RTSeg
RTSeg(sys.argv[1], cache=False).batch([json.loads(line)["text"] for line in open(sys.argv[2])])
"""


def rows(families: tuple[str, ...] = tuple(FAMILIES)) -> Iterator[dict[str, Any]]:
    for name in families:
        peer_name, share = FAMILIES[name]
        model = Runner(name).model
        peer = peers.measure(peer_name, model.dtype if model else None)
        for size, texts in workloads(share).items():
            with TemporaryDirectory() as folder:
                gold = write_gold(Path(folder, "gold.jsonl"), texts)
                flags = ("--segmenter", name, "--no-cache")
                doors = {
                    "run": command("run", "-b", gold, "--out", folder, "--json", *flags),
                    "segment": command("segment", gold, "--out", Path(folder, "out.jsonl"), *flags),
                    "run_benchmark": python("-c", RUN_BENCHMARK, name, gold),
                    "RTSeg": python("-c", RTSEG, name, gold),
                }
            characters = sum(map(len, texts))
            speed = characters / json.loads(doors["run"].output)[0]["seconds"]
            yield {
                "segmenter": name,
                "input": f"{size} ({len(texts):,}; {characters:,})",
                **{f"{door}, s": measured.seconds for door, measured in doors.items()},
                "peak MB": round(max(measured.peak_mb for measured in doors.values())),
                "characters/s": round(speed),
                "peer": peer_name,
                "times the peer": speed / peer.characters_per_second,
                "share of the ceiling": peer.ceiling and speed / peer.ceiling,
            }

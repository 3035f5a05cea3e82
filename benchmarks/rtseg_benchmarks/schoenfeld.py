"""The Schoenfeld episode corpus: `human-episodes`."""

from collections.abc import Iterator

from rtseg_bench import GoldTrace, Trace
from rtseg_benchmarks.runs import labelled_runs
from rtseg_benchmarks.sources import Source

_RESPONSES = "responses_original/SAT_deepseekR1_results.json"


def human_episodes() -> Iterator[GoldTrace]:
    files = Source.pinned("schoenfeld").read()
    responses = {response["Question ID"]: response for response in files.pop(_RESPONSES)}
    for file in files.values():
        response = responses[file["Question ID"]]
        text = response["deepseek-reasoner (response)"]
        yield GoldTrace(
            Trace(file["Question ID"], text, response["Instruction"]),
            {
                "": labelled_runs(
                    text, [(unit["text"], unit["gt-class-2"]) for unit in file["data"]]
                )
            },
            {"generator": "DeepSeek-R1", "domain": "math"},
        )

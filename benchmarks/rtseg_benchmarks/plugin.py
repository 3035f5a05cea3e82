"""The six built-in benchmarks and their cards."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rtseg_bench import RF, TA, BenchmarkSpec, Card, hookimpl, read_gold
from rtseg_benchmarks.reasoning_flow import human_rf, wide_rf
from rtseg_benchmarks.rt_seg_annotations import human_ta
from rtseg_benchmarks.sources import DATA, Source
from rtseg_benchmarks.thought_anchors import r1_ta

_RT_SEG = "Hammerla, Verma and Mehler, RT-SEG"
_REASONING_FLOW = "Lee et al., ReasoningFlow"

STARTER = Card(
    description="12 short traces of maths, science, code and argument; ships in the package.",
    labelled_by="Model-written and model-labelled",
    limits="A smoke test: too small and too tidy to rank methods."
    " For human gold, run with --benchmark human.",
    source="This project",
    licence="MIT",
    citation="rtseg-bench",
)
HUMAN_RF = Card(
    description="31 traces of maths, physics and chemistry.",
    labelled_by="The ReasoningFlow authors (Lee et al.)",
    limits="All 31 traces come from QwQ-32B-Preview.",
    source="https://github.com/LeonHammerla/RT-SEG",
    licence="MIT",
    citation=f"{_REASONING_FLOW}; {_RT_SEG}",
)
HUMAN_TA = replace(
    HUMAN_RF,
    description="The 31 traces of human-rf, each annotated twice.",
    labelled_by="Two annotators of RT-SEG (Hammerla, Verma, Mehler)",
    limits=f"{HUMAN_RF.limits} The annotators worked on pre-cut clauses,"
    " and 85% of their boundaries lie on those.",
    citation=_RT_SEG,
)
R1_TA = Card(
    description="40 maths solutions by two DeepSeek-R1 distillations.",
    labelled_by="Model-labelled (GPT-4o) for Thought Anchors (Bogdan et al.)",
    limits="Only 10 problems, and every boundary lies between machine-cut sentences.",
    source="https://github.com/interp-reasoning/thought-anchors.com",
    licence="MIT",
    citation="Bogdan et al., Thought Anchors",
)
WIDE_RF = Card(
    description="229 traces of maths and argument by five generators.",
    labelled_by="Model-labelled (Gemini 3.1 Pro) for ReasoningFlow",
    limits="Only 54 questions. For evaluation: fit no weights or settings on it,"
    " and study errors only on its aime2024 half.",
    source="https://github.com/jinulee-v/reasoningflow",
    licence="None stated",
    citation=_REASONING_FLOW,
)


def _hashes(source: str) -> Callable[[], list[str]]:
    return lambda: Source.pinned(source).text_hashes


@hookimpl
def rtseg_benchmarks() -> list[BenchmarkSpec]:
    starter = partial(BenchmarkSpec, suites=("starter", "all"), card=STARTER)
    human = partial(BenchmarkSpec, suites=("human", "all"), text_hashes=_hashes("rt-seg"))
    other = partial(BenchmarkSpec, suites=("all",))
    return [
        starter("starter-rf", partial(read_gold, DATA / "starter-rf.jsonl"), RF),
        starter("starter-ta", partial(read_gold, DATA / "starter-ta.jsonl"), TA),
        human("human-rf", human_rf, RF, card=HUMAN_RF),
        human("human-ta", human_ta, TA, card=HUMAN_TA),
        other("r1-ta", r1_ta, TA, card=R1_TA, text_hashes=_hashes("thought-anchors")),
        other(
            "wide-rf",
            wide_rf,
            RF,
            card=WIDE_RF,
            text_hashes=_hashes("reasoningflow"),
            evaluation_only=True,
        ),
    ]

"""The built-in benchmarks and their cards."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rtseg_bench import EPISODES, RF, TA, BenchmarkSpec, Card, Reference, hookimpl, read_gold
from rtseg_benchmarks import citations as cite
from rtseg_benchmarks.reasoning_flow import human_rf, science_rf, wide_rf
from rtseg_benchmarks.rt_seg_annotations import human_ta
from rtseg_benchmarks.schoenfeld import human_episodes
from rtseg_benchmarks.sources import DATA, Source
from rtseg_benchmarks.thought_anchors import r1_ta
from rtseg_benchmarks.varied import varied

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
SCIENCE_RF = replace(
    WIDE_RF,
    description="575 traces of graduate science questions (GPQA) by five generators.",
    limits="For training. GPQA is a live test set, so do not publish its text.",
)
HUMAN_EPISODES = Card(
    description="38 solutions of SAT maths problems by DeepSeek-R1.",
    labelled_by="The authors of the Schoenfeld episode corpus (Li et al.)",
    limits="One generator, and every boundary lies between machine-cut sentences.",
    source="https://github.com/MingLiiii/Schoenfeld_Reasoning",
    licence="None stated",
    citation="Li et al., Understanding the Thinking Process of Reasoning Models",
)
VARIED = Card(
    description="225 traces: 100 by DeepSeek-R1-Distill-Qwen-32B on everyday, verbal and scientific"
    " tasks, and 125 model-written ones of code, agents, argument, advice and ten other languages.",
    labelled_by="Model-labelled for this project; 125 of the texts are model-written too",
    limits="One model wrote and labelled them, in the voices of several, so they are shorter and"
    " tidier than real traces of those kinds.",
    source="This project, and https://github.com/cvenhoff/steering-thinking-llms",
    licence="MIT; none stated for the 100 downloaded texts",
    citation="rtseg-bench; Venhoff et al., Understanding Reasoning in Thinking Language Models via"
    " Steering Vectors",
)


def _pinned(source: str, *suites: str) -> Callable[..., BenchmarkSpec]:
    return partial(
        BenchmarkSpec,
        suites=suites,
        text_hashes=lambda: Source.pinned(source).text_hashes,
        question_hashes=lambda: Source.pinned(source).question_hashes,
    )


def _references(benchmark: str) -> list[Reference]:
    scores = json.loads((DATA / "references.json").read_bytes())
    return [Reference(**fields) for fields in scores[benchmark]]


@hookimpl
def rtseg_benchmarks() -> list[BenchmarkSpec]:
    starter = partial(BenchmarkSpec, suites=("starter", "all"), card=STARTER, bibtex=(cite.OURS,))
    human = partial(_pinned("rt-seg", "human", "all"), human_gold=True)
    return [
        starter("starter-rf", partial(read_gold, DATA / "starter-rf.jsonl"), RF),
        starter("starter-ta", partial(read_gold, DATA / "starter-ta.jsonl"), TA),
        human(
            "human-rf",
            human_rf,
            RF,
            card=HUMAN_RF,
            references=partial(_references, "human-rf"),
            bibtex=(cite.REASONING_FLOW, cite.RT_SEG),
        ),
        human("human-ta", human_ta, TA, card=HUMAN_TA, bibtex=(cite.RT_SEG,)),
        _pinned("schoenfeld", "human", "all")(
            "human-episodes",
            human_episodes,
            EPISODES,
            card=HUMAN_EPISODES,
            human_gold=True,
            bibtex=(cite.SCHOENFELD,),
        ),
        _pinned("thought-anchors", "all")(
            "r1-ta", r1_ta, TA, card=R1_TA, bibtex=(cite.THOUGHT_ANCHORS,)
        ),
        _pinned("reasoningflow", "all")(
            "wide-rf",
            wide_rf,
            RF,
            card=WIDE_RF,
            evaluation_only=True,
            bibtex=(cite.REASONING_FLOW,),
        ),
        *(
            _pinned("steering-vectors", "all")(
                name,
                partial(varied, schema.name),
                schema,
                card=VARIED,
                references=partial(_references, name),
                bibtex=(cite.OURS, cite.STEERING_VECTORS),
            )
            for name, schema in (("varied-rf", RF), ("varied-ta", TA))
        ),
        _pinned("reasoningflow-science")(
            "science-rf",
            science_rf,
            RF,
            card=SCIENCE_RF,
            hide_text=True,
            bibtex=(cite.REASONING_FLOW,),
        ),
    ]

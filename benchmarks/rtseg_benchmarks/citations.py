"""BibTeX for the built-in benchmarks."""


def _entry(key: str, title: str, authors: str, **fields: str) -> str:
    fields = {"title": f"{{{title}}}", "author": authors, **fields}
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
    return f"@misc{{{key},\n{lines}}}"


def _preprint(key: str, title: str, authors: str, number: str) -> str:
    return _entry(key, title, authors, year="2025", howpublished=f"arXiv:{number}")


OURS = _entry(
    "rtseg-bench",
    "rtseg-bench: The Benchmark for Cutting an LLM's Reasoning Trace into Steps",
    "{The rtseg-bench maintainers}",
    year="2027",
    howpublished="Software",
)
RT_SEG = _entry(
    "rt-seg",
    "RT-SEG",
    "Hammerla and Verma and Mehler",
    howpublished="https://github.com/LeonHammerla/RT-SEG",
    note="Commit 68720c290a656858d7241f47921cb9186cb3ed25",
)
REASONING_FLOW = _preprint(
    "lee2025reasoningflow",
    "ReasoningFlow: Semantic Structure of Complex Reasoning Traces",
    "Jinu Lee and Sagnik Mukherjee and Dilek Hakkani-Tur and Julia Hockenmaier",
    "2506.02532",
)
THOUGHT_ANCHORS = _preprint(
    "bogdan2025thought",
    "Thought Anchors: Which LLM Reasoning Steps Matter?",
    "Paul C. Bogdan and Uzay Macar and Neel Nanda and Arthur Conmy",
    "2506.19143",
)
SCHOENFELD = _preprint(
    "li2025understanding",
    "Understanding the Thinking Process of Reasoning Models:"
    " A Perspective from Schoenfeld's Episode Theory",
    "Ming Li and Nan Zhang and Chenrui Fan and Hong Jiao and Yanbin Fu and Sydney Peters"
    " and Qingshu Xu and Robert Lissitz and Tianyi Zhou",
    "2509.14662",
)
STEERING_VECTORS = _preprint(
    "venhoff2025understanding",
    "Understanding Reasoning in Thinking Language Models via Steering Vectors",
    r"Constantin Venhoff and Iv{\'a}n Arcuschin and Philip Torr and Arthur Conmy and Neel Nanda",
    "2506.18167",
)

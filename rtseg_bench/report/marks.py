"""The signs that follow a result's name wherever it is shown."""

from rtseg_bench.results.model import Result

OUT_OF_FOLD, DEVELOPED, UNRANKED = "†", "§", "‡"
MEANINGS = {
    OUT_OF_FOLD: "Out of fold: it learned from these texts, but each trace was segmented with"
    " weights or settings that never met its question.",
    DEVELOPED: "Developed on these texts: their scores or errors shaped its design, which"
    " flatters it.",
    UNRANKED: "Unranked; the benchmark's full table says why.",
}


def marks(result: Result, *, unranked: bool = False) -> str:
    """`unranked` is for a reason that the result itself does not know of."""
    return (
        OUT_OF_FOLD * (result.exposure == "out-of-fold")
        + DEVELOPED * result.developed
        + UNRANKED * (unranked or bool(result.why_unranked))
    )


def key_to(used: str) -> str:
    """What the marks among `used` mean."""
    return " ".join(
        f"{mark}\N{NBSP}{meaning}" for mark, meaning in MEANINGS.items() if mark in used
    )

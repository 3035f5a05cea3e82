"""Gold that comes as machine-cut sentences with a label each."""

from collections.abc import Iterable
from itertools import groupby

from rtseg_bench import Segment


def labelled_runs(text: str, sentences: Iterable[tuple[str, str]]) -> list[Segment]:
    """A segment for each run of one label. Sentences may differ from `text` in white space."""
    visible = [offset for offset, character in enumerate(text) if not character.isspace()]
    squeezed = "".join(text.split())
    segments, cursor = [], 0
    for label, run in groupby(sentences, key=lambda sentence: sentence[1]):
        starts = []
        for sentence, _ in run:
            wanted = "".join(sentence.split())
            starts.append(squeezed.index(wanted, cursor))
            cursor = starts[-1] + len(wanted)
        segments.append(Segment(visible[starts[0]], visible[cursor - 1] + 1, label))
    return segments

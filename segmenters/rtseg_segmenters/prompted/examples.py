"""Few-shot examples: short passages of gold, in the form of a request and its answer."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise

from rtseg_bench import GoldTrace, InputError, Schema, labelled_by_overlap, load_benchmark
from rtseg_segmenters.prompted.options import PromptedOptions
from rtseg_segmenters.prompted.prompt import GROUPING, NEW, SAME, Window, windows
from rtseg_segmenters.units import BaseUnit, base_units, span_texts

PASSAGE_UNITS = 12

Example = tuple[Window, Sequence[str]]


def choose_examples(source: str, options: PromptedOptions) -> list[Example]:
    """Each is the passage with the most labels not shown yet, then with the most labels."""
    # In the order of the ids, since the hash that guards a resume ignores the file's order.
    traces = sorted(load_benchmark(source).traces, key=lambda gold: gold.trace.id)
    definitions = options.definitions
    passages = [p for gold in traces for p in _passages(gold, options.seg_base_unit, definitions)]
    if not passages:
        labels = ", ".join(definitions or GROUPING)
        raise InputError(f"examples: no passage of {source} is labelled throughout with {labels}")
    chosen, shown = [], set[str]()
    for _ in range(min(options.shots, len(passages))):
        best = max(passages, key=lambda each: (len({*each[1]} - shown), len({*each[1]})))
        passages.remove(best)
        chosen.append(best)
        shown.update(best[1])
    return chosen


def _passages(gold: GoldTrace, unit: BaseUnit, labels: Collection[str]) -> Iterator[Example]:
    text, segments = gold.trace.text, gold.sorted_annotations()[0]
    spans = base_units(text, unit)
    units = {span: own for span, own in zip(spans, span_texts(text, spans), strict=True) if own}
    if labels:
        answers = labelled_by_overlap(text, list(units), segments)
    else:
        numbered = [each._replace(label=str(index)) for index, each in enumerate(segments)]
        steps = labelled_by_overlap(text, list(units), numbered)
        answers = [SAME if step == last else NEW for last, step in pairwise([None, *steps])]
    choices = Schema("choices", tuple(labels or GROUPING))
    remaining = (answer or "" for answer in answers)
    for window in windows(gold.trace.question, list(units.values()), PASSAGE_UNITS):
        if choices.fits(own := list(islice(remaining, len(window.units)))):
            yield window, [*map(choices.spell, own)]

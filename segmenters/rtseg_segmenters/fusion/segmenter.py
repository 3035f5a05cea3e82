"""Runs the members, and combines their answers for each trace."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from rtseg_bench import Context, Segment, Segmenter, Trace, boundaries, segments_from_cuts
from rtseg_segmenters.fusion.labels import fused_label, shared_schema
from rtseg_segmenters.fusion.options import LABEL_RULES, FusionOptions
from rtseg_segmenters.fusion.rules import aligned, heaviest_path


class Fusion(Segmenter):
    def __init__(self, options: FusionOptions, context: Context) -> None:
        self.options, self.context = options, context
        self.members = [context.segmenter(each.name, each.options) for each in options.specified]
        self.label_rule = options.labels or "none"
        if self.label_rule in LABEL_RULES:
            self.labellers = [] if self.label_rule == "none" else list(range(len(self.members)))
        else:
            self.labellers = [options.names.index(self.label_rule)]
        if self.label_rule != "concat":
            schemas = (self.members[index].schema for index in self.labellers)
            self.schema = shared_schema([schema for schema in schemas if schema])

    def segment(self, traces: Sequence[Trace]) -> Iterator[list[Segment] | Exception]:
        answers = [member.predict(traces) for member in self.members]
        names = self.options.names
        for trace, *predictions in zip(traces, *answers, strict=True):
            errors = [
                RuntimeError(f"the member {name} failed: {prediction.error}")
                for name, prediction in zip(names, predictions, strict=True)
                if prediction.error is not None
            ]
            yield (
                errors[0] if errors else self._fused(trace.text, [p.segments for p in predictions])
            )

    def _fused(self, text: str, answers: Sequence[Sequence[Segment]]) -> list[Segment]:
        own = [boundaries(text, segments) for segments in answers]
        agreed = aligned(own, self.options.tolerance)
        proposals = [[agreed[place] for place in places] for places in own]
        votes = Counter(place for places in proposals for place in places)
        if self.options.rule == "graph":
            kept = heaviest_path(proposals, len(text))
        else:
            kept = sorted(place for place, count in votes.items() if count >= self._votes_needed)
        labelled = [self._moved(text, answers[i], own[i], proposals[i]) for i in self.labellers]
        return [
            span._replace(
                label=fused_label(text, span, labelled, self.label_rule),
                score=votes.get(span.start),
            )
            for span in segments_from_cuts(text, kept)
        ]

    @property
    def _votes_needed(self) -> int:
        count = len(self.members)
        majority = self.options.threshold or count // 2 + 1
        return {"union": 1, "intersection": count, "vote": majority}[self.options.rule]

    def _moved(
        self, text: str, segments: Sequence[Segment], own: Sequence[int], agreed: Sequence[int]
    ) -> list[Segment]:
        """A member's segments at the agreed places, so that none votes by an overhang."""
        labels: list[str | None] = [None] * (len(own) + 1)
        for segment in segments:
            if text[segment.start : segment.end].strip():
                labels[bisect_left(own, segment.end)] = self._in_schema(segment.label)
        spans = segments_from_cuts(text, agreed)
        return [span._replace(label=label) for span, label in zip(spans, labels, strict=False)]

    def _in_schema(self, label: str | None) -> str | None:
        """A member without a schema may give any label, which votes only if it fits."""
        if label is None or self.schema is None:
            return label
        if self.schema.fits([label]):
            return self.schema.spell(label)
        self.context.counts["labels outside the schema"] += 1
        return None

"""Which schema a file's labels belong to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from rtseg_bench.core.errors import InputError, unknown_name
from rtseg_bench.core.schemas import RF, TA, Schema, label_key, schema_of_own_labels
from rtseg_bench.core.spans import label_counts
from rtseg_bench.core.traces import Segment
from rtseg_bench.plugins.registry import installed

SLIP_SHARE = 0.02
"""If fewer of the gold's labelled segments lie outside a known schema, they are slips."""

Placed = Sequence[tuple[str, Iterable[Segment]]]
"""Lists of segments, each with its place in the file."""


def declared_schema(names: Iterable[tuple[str, str | None]], placed: Placed) -> Schema | None:
    """From each line's `schema`. A name that no plug-in knows is the user's own schema."""
    labels = label_counts(segments for _, segments in placed)
    fitting = [each.name for each in installed().schemas.specs() if labels and each.fits(labels)]
    first = None
    for place, stated in names:
        if not (name := (stated or "").strip()) or name == first:
            continue
        if not installed().schema_named(name) and get_close_matches(name.lower(), fitting, 1, 0.75):
            raise InputError(f"{place}: {unknown_name('schema', name, fitting)}")
        if label_key(name) != label_key(first := first or name):
            raise InputError(f"{place}: the schema is {name}, but earlier lines have {first}")
    return (
        (installed().schema_named(first) or schema_of_own_labels(labels, first)) if first else None
    )


def inferred_schema(placed: Placed) -> Schema | None:
    """For gold that declares none: a known schema that fits, else one made of its labels."""
    labels = label_counts(segments for _, segments in placed)
    own = schema_of_own_labels(labels)
    if own is None:
        return None
    strays = {
        schema: Counter({label: n for label, n in labels.items() if not schema.fits([label])})
        for schema in installed().schemas.specs()
    }
    nearest = min(strays, key=lambda schema: strays[schema].total())
    if not strays[nearest]:
        # The labels go into the data hash, which must not change with the schemas that a
        # release or a plug-in adds.
        return nearest if nearest in (RF, TA) else Schema(nearest.name, own.labels)
    if strays[nearest].total() < SLIP_SHARE * labels.total():
        place, label = next(
            (place, segment.label)
            for place, segments in placed
            for segment in segments
            if segment.label in strays[nearest]
        )
        raise InputError(
            f"{place}: label {label!r} is not in the {nearest.name} schema"
            f" ({', '.join(nearest.labels)}), which nearly all other labels fit; correct it, or"
            ' give the file a "schema" with a name of your own'
        )
    return own

"""Finding the reasoning in a record, whatever program wrote it, by ranking the evidence."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import without_space
from rtseg_bench.corpus import messages
from rtseg_bench.corpus.fields import Holds, by_key, field_key, holds, value_at
from rtseg_bench.corpus.markers import thought_spans
from rtseg_bench.corpus.messages import ASSISTANT, USER, joined, role_of
from rtseg_bench.corpus.packed import unpacked
from rtseg_bench.formats.inspect_logs import is_inspect_sample
from rtseg_bench.formats.records import Record

_MAX_DEPTH = 24
_OFF = re.compile(r"(?i)\s*(?:off|false|no|none|null|nan|n/a|disabled|\[\])?\s*")
_ON = re.compile(r"(?i)\s*(?:on|true|yes|enabled|auto|minimal|low|medium|x?high|[\d.]*\d)\s*")
_ONE_WORD = re.compile(r"\s*[A-Za-z_-]+\s*")
_PROSE = re.compile(r"\s*+(?:\S++\s++){3}\S|.*?[^\x00-\u2dff]{6}", re.S)


class AmbiguousFieldError(InputError):
    """Several fields could hold the reasoning."""


class Evidence(IntEnum):
    """From weakest to strongest."""

    REFERENCE = auto()
    PERHAPS_OUTPUT = auto()
    OUTPUT = auto()
    ABSENT = auto()
    """The place for the reasoning is empty, so what stands beside it is only the answer."""
    PERHAPS_NAMED = auto()
    NAMED = auto()
    MARKED = auto()


class Generation(NamedTuple):
    """One output of a model."""

    reasoning: list[str]
    """The passages that are marked as reasoning; none if nothing is."""
    text: str
    """As it stands, markers included."""
    question: str | None = None
    answer: str = ""
    """Where that stands in a field of its own."""
    offsets: Sequence[int] = (0,)
    """Where each passage starts in `text`."""

    @property
    def full(self) -> str:
        return joined(self.text, self.answer) if self.answer else self.text

    @property
    def passages(self) -> list[str]:
        return self.reasoning or [self.text]

    @property
    def located(self) -> Iterable[tuple[str, int]]:
        return zip(self.passages, self.offsets, strict=True)


class Found(NamedTuple):
    evidence: Evidence
    generations: list[Generation]
    fields: tuple[str, ...] = ()
    """The path to it; several if it is a toss-up."""
    from_assistant: bool = False

    def under(self, name: str, evidence: Evidence) -> "Found":
        fields = tuple(f"{name}.{path}" for path in self.fields) or (name,)
        return Found(evidence, self.generations, fields, self.from_assistant)


_NOTHING = Generation([], "")
_OWN_FIELD = (Evidence.ABSENT, Evidence.PERHAPS_NAMED, Evidence.NAMED)
_NAMED = (Holds.REASONING, Holds.PERHAPS_REASONING, Holds.ABOUT_REASONING)


def find_reasoning(record: Record, field: str | None) -> Found:
    if field:
        found = _in_value(value_at(record, field), 1)
        found = found and found.under(field, found.evidence)
    elif is_inspect_sample(record):
        # Its events, scores and metadata hold the grader's reasoning and the reference.
        found = _in_fields({"messages": record["messages"]}, 0)
    else:
        found = _in_fields(record, 0)
    if not found:
        names = ", ".join(map(repr, list(record)[:20])) or "none"
        wanted = f"no text at {field!r}" if field else "no reasoning; name its field with --field"
        raise InputError(f"found {wanted} (the record's fields: {names})")
    if len(found.fields) > 1:
        names = " or ".join(map(repr, found.fields))
        raise AmbiguousFieldError(f"the reasoning could be in {names}; choose with --field")
    return found


def in_text(text: str) -> Found:
    spans = thought_spans(text)
    marked, offsets = [text[start:end] for start, end in spans], [start for start, _ in spans]
    evidence = Evidence.MARKED if any(marked) else Evidence.ABSENT if marked else Evidence.OUTPUT
    return Found(evidence, [Generation(marked, text, offsets=offsets or (0,))])


def _in_value(value: Any, depth: int) -> Found | None:
    if isinstance(value, str):
        inner = unpacked(value)
        return (inner is not value and _in_value(inner, depth + 1)) or in_text(value)
    if depth > _MAX_DEPTH:
        return None
    if isinstance(value, dict):
        found = _in_fields(value, depth)
        return found and _asked(found, messages.question_in(by_key(value)))
    if not isinstance(value, list) or not value or isinstance(value[0], int):
        return None
    if any(map(role_of, value)):
        return _in_chat(value, depth)
    if any(map(messages.is_block, value)):
        return _in_blocks(value)
    items = [_in_value(item, depth + 1) for item in value]
    if not any(items):
        return None
    # An empty generation keeps its number, and is reported.
    generations = [each for item in items for each in (item.generations if item else [_NOTHING])]
    return _strongest([item for item in items if item])._replace(generations=generations)


def _in_fields(record: Record, depth: int) -> Found | None:
    role = role_of(record) if "role" in record or depth else None
    if role not in (None, ASSISTANT) and ("content" in record or depth):
        return None
    if role and record.get("channel") == "analysis":
        return _in_blocks([record])
    candidates = [
        found for name, value in record.items() if (found := _in_field(name, value, depth + 1))
    ]
    if not candidates:
        is_an_item = "summary" in record and messages.is_thinking(record)
        return _in_blocks([record]) if is_an_item else None
    best = candidates[0] if len(candidates) == 1 else _choose(candidates, role == ASSISTANT)
    if best.evidence in _OWN_FIELD:
        best = _with_answer(best, candidates, record)
    return best._replace(from_assistant=True) if role else best


def _in_field(name: str, value: Any, depth: int) -> Found | None:
    kind = holds(name)
    if kind is Holds.NO_TRACE or (kind is Holds.UNKNOWN and _is_plain(value)):
        return None
    if kind in _NAMED:
        return _in_named_field(name, kind, value, depth)
    try:
        is_one_message = name == "parts" and isinstance(value, list)
        found = _in_blocks(value) if is_one_message else _in_value(value, depth)
    except InputError:
        if kind is Holds.UNKNOWN:
            return None
        raise
    if not found or not (found.evidence is Evidence.ABSENT or _has_text(found)):
        return None
    evidence = found.evidence
    if kind is Holds.ABOUT_REFERENCE:
        return found.under(name, Evidence.REFERENCE) if evidence > Evidence.ABSENT else None
    # Markers are a model's, so a `solution` with them is no reference.
    if kind is Holds.REFERENCE and (evidence <= Evidence.OUTPUT or field_key(name) != "solution"):
        return found.under(name, Evidence.REFERENCE)
    if kind is Holds.OUTPUT or evidence > Evidence.ABSENT or found.from_assistant:
        return found.under(name, evidence)
    if kind is Holds.PERHAPS_OUTPUT and (evidence is Evidence.ABSENT or _is_prose(found)):
        absent = evidence is Evidence.ABSENT
        return found.under(name, evidence if absent else Evidence.PERHAPS_OUTPUT)
    return None


def _in_named_field(name: str, kind: Holds, value: Any, depth: int) -> Found | None:
    if type(value) is int or (isinstance(value, str) and _ON.fullmatch(value)):
        return None
    # Tables spell a missing value as NaN.
    if not value or value != value or (isinstance(value, str) and _OFF.fullmatch(value)):
        return _absent(name, kind)
    if field_key(name).endswith("steps") and isinstance(steps := unpacked(value), list):
        value = joined(*messages.texts_in(steps)) or steps
    elif isinstance(value, dict) and isinstance(value.get("steps"), list):
        value = joined(*messages.texts_in(value["steps"])) or value
    if not (found := _in_value(value, depth)):
        return None
    if not _has_text(found):
        return _absent(name, kind)
    if found.evidence is Evidence.MARKED and not found.from_assistant:
        return found.under(name, Evidence.MARKED)
    if kind is Holds.ABOUT_REASONING and not _is_prose(found):
        return None
    if _ONE_WORD.fullmatch(found.generations[0].text) and len(found.generations) == 1:
        return found.under(name, Evidence.REFERENCE)  # A category, such as "deductive".
    return found.under(
        name, Evidence.PERHAPS_NAMED if kind is Holds.PERHAPS_REASONING else Evidence.NAMED
    )


def _absent(name: str, kind: Holds) -> Found | None:
    return None if kind is Holds.ABOUT_REASONING else Found(Evidence.ABSENT, [_NOTHING], (name,))


def _choose(candidates: list[Found], in_message: bool) -> Found:
    """The strongest evidence. Equals are a toss-up, unless one holds all that the others do."""
    # Where a server has split the reasoning off, a marker that is left is the answer's own.
    split_off = [each for each in candidates if in_message and each.evidence is Evidence.NAMED]
    evidence = max(each.evidence for each in split_off or candidates)
    best = [each for each in candidates if each.evidence is evidence]
    if evidence is Evidence.PERHAPS_NAMED:  # A `trace` is no likelier than a `text`.
        best = [each for each in candidates if each in best or field_key(each.fields[0]) == "text"]
    if len(best) == 1 or evidence is Evidence.ABSENT:
        return best[0]
    texts = [[without_space(t) for g in each.generations for t in g.passages] for each in best]
    for each, own in zip(best, texts, strict=True):
        if all(set(other) <= set(own) or "".join(other) == "".join(own) for other in texts):
            return each
    return best[0]._replace(fields=tuple(path for each in best for path in each.fields))


def _strongest(parts: Sequence[Found]) -> Found:
    return max(parts, key=lambda part: (part.evidence, len(part.fields)))


def _with_answer(named: Found, candidates: list[Found], record: Record) -> Found:
    """Give each generation the answer that stands beside its reasoning."""
    others = [each for each in candidates if each.evidence not in _OWN_FIELD]
    if others:
        answers = [each.full for each in _strongest(others).generations]
    else:
        answer: Any = by_key(record).get("answer")
        answers = answer if isinstance(answer, list) else [answer]
    if len(answers) != len(named.generations):
        return named
    generations = [
        each._replace(answer=each.answer or (answer if isinstance(answer, str) else ""))
        for each, answer in zip(named.generations, answers, strict=True)
    ]
    return Found(named.evidence, generations, named.fields, named.from_assistant)


def _in_chat(turns: list[Any], depth: int) -> Found | None:
    replies: list[Found] = []
    question, thinking = None, []
    for turn in turns:
        role = role_of(turn)
        if role != USER and isinstance(turn, dict) and messages.is_thinking(turn):
            # An item or a channel of its own, which belongs with the reply that follows.
            thinking.append(turn)
        elif role == USER:
            replies += [_asked(_in_blocks(thinking), question)] if thinking else []
            question, thinking = messages.said(turn) or question, []
        elif role == ASSISTANT:
            turn = messages.unwrapped(turn)
            reply = _in_blocks([*thinking, turn]) if thinking else _in_fields(turn, depth + 1)
            replies += [_asked(reply, question)] if reply else []
            thinking = []
    replies += [_asked(_in_blocks(thinking), question)] if thinking else []
    if not replies:
        return None
    best = _strongest(replies)
    if best.evidence is Evidence.ABSENT:
        return best._replace(from_assistant=True)
    if best.evidence > Evidence.ABSENT:
        replies = [reply for reply in replies if reply.evidence > Evidence.ABSENT]
    elif role_of(turns[-1]) == USER:
        best = best._replace(evidence=Evidence.REFERENCE)  # A prompt, with examples.
    generations = [each for reply in replies for each in reply.generations]
    # The path names the chat, since --field would take the other speakers' fields too.
    return Found(best.evidence, generations, best.fields if best.fields[1:] else (), True)


def _in_blocks(blocks: list[Any]) -> Found:
    thinking: list[str] = []
    answer: list[str] = []
    hidden = False
    for block in blocks:
        if isinstance(block, dict) and messages.is_thinking(block):
            thinking += messages.texts_in(block)
            hidden = True
        else:
            answer += messages.texts_in(block)
    if not hidden:
        return in_text("".join(answer))
    reasoning = joined(*thinking)
    generation = Generation([reasoning], joined(reasoning, *answer))
    return Found(Evidence.MARKED if reasoning else Evidence.ABSENT, [generation], (), True)


def _asked(found: Found, question: str | None) -> Found:
    if question is None:
        return found
    asked = [each._replace(question=each.question or question) for each in found.generations]
    return found._replace(generations=asked)


def _is_plain(value: Any) -> bool:
    """Whether it holds neither markers nor further fields."""
    if isinstance(value, str):
        return value[:1] not in "[{" and not thought_spans(value)
    return not isinstance(value, (list, dict))


def _has_text(found: Found) -> bool:
    return any(each.text.strip() for each in found.generations)


def _is_prose(found: Found) -> bool:
    return any(_PROSE.match(each.text) for each in found.generations)

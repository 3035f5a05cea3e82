"""The reasoning inside a model's raw output, between the markers that chat templates use."""

import re
from itertools import pairwise

from rtseg_bench.core.traces import Span

_TAG = r"(?i:(?:\w+:)?(?:think|thinking|thoughts?|reasoning|scratchpad))"
_OPENER = re.compile(
    rf"<{_TAG}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING|inner_prefix)\|>"
    r"|<\|channel\|>analysis<\|message\|>|<\|channel>thought|<unused94>thought"
)
_CLOSER = re.compile(
    rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING|inner_suffix)\|>"
    r"|<channel\|>|<unused95>"
)
# The end of a turn closes a passage only after an opener. With no group around the branches,
# `re` skips ahead to their first characters.
_MARKER = re.compile(rf"{_OPENER.pattern}|{_CLOSER.pattern}|<\|end\|>")
# Harmony, decoded without its special tokens: the channels' names run into the text.
_BARE_START = re.compile(r"\s*(?:assistant)?analysis(?=[A-Z]|.*assistantfinal)", re.S)
_BARE_CHANNEL = re.compile(r"assistant(analysis|commentary|final)")
_QUOTES = ("``", "''", '""', "“”", "‘’", "()", "**")
_AFTER_A_WORD = re.compile(r"[\w,] \Z")
_AFTER_A_SPEAKER = re.compile(r"(?i)(?:^|[.?!>] ?)(?:assistant|model|ai|bot):? \Z", re.M)
_SENTENCE_GOES_ON = re.compile(r" [a-z]|[.,;:?!](?:\s|\Z)")
_CALLED_A_TAG = re.compile(r" (?:tag|token|marker|block)s?\b")
_BLANK = re.compile(r"\s*+")
_NEAR = 200


def thought_spans(text: str) -> list[Span]:
    """Each marked passage; none if the text has no markers, or only speaks of them.

    The template may have supplied the first opener, and a length limit may have cut the closer.

    >>> thought_spans("Add them.</think>It is 13.")
    [(0, 9)]
    >>> thought_spans("The </think> tag ends it.")
    []
    """
    if "analysis" in text[:_NEAR] and (bare := _BARE_START.match(text)):
        names = [bare, *_BARE_CHANNEL.finditer(text, bare.end())]
        ends = [*(name.start() for name in names[1:]), len(text)]
        channels = zip(names, ends, strict=True)
        found = [(name.end(), end) for name, end in channels if name[0].endswith("analysis")]
    elif "<" in text or "THINK]" in text or "◁" in text:
        found = _between_markers(text)
    else:
        return []
    stripped = (
        (end - len(passage.lstrip()), start + len(passage.rstrip()))
        for start, end in found
        if (passage := text[start:end]) and not passage.isspace()
    )
    return list(stripped) or [(0, 0)] * bool(found)


def _between_markers(text: str) -> list[Span]:
    markers = [marker for marker in _MARKER.finditer(text) if not _is_quoted(marker)]
    found: list[Span] = []
    start, mention, fenced, seen = None, None, False, 0
    for marker, following in pairwise([*markers, None]):
        assert marker
        at, end = marker.span()
        fenced ^= text.count("```", seen, at) % 2 == 1
        seen = at
        closer_next = bool(following and _CLOSER.match(following[0]))
        if _OPENER.match(marker[0]):
            if start is not None and _BLANK.fullmatch(text, start, at):
                start = end
            elif start is not None or fenced or _opener_is_mentioned(marker, closer_next):
                mention = marker
            else:
                start, mention = end, None
            continue
        # The other half of a pair that is only spoken of, as in "use <think> and </think>".
        paired = mention and (
            (fenced and start is None)
            or (at - mention.end() < _NEAR and (text[at - 1] == " " or at - mention.end() <= 3))
            or closer_next
        )
        mention = None
        if paired and (start is None or closer_next):
            continue
        if (fenced and closer_next) or _closer_is_mentioned(marker, start, closer_next):
            continue
        if start is not None:
            found.append((start, at))
        elif not found and _CLOSER.match(marker[0]):
            found.append((0, at))
        start, fenced = None, False
    return found if start is None else [*found, (start, len(text))]


def _is_quoted(marker: re.Match[str]) -> bool:
    text, (at, end) = marker.string, marker.span()
    before = text[max(at - _NEAR, 0) : at].rpartition("\n")[2].replace("```", "")
    after = text[end : end + _NEAR].partition("\n")[0].replace("```", "")
    in_code = before.count("`") % 2 == 1 and after.count("`") % 2 == 1
    quoted = before[-1:] + after[:1] in _QUOTES and (before[-2:] != "**" or after[2:3] in " .,")
    return in_code or quoted or bool(_CALLED_A_TAG.match(after))


def _opener_is_mentioned(marker: re.Match[str], closer_next: bool) -> bool:
    text, (at, end) = marker.string, marker.span()
    before = text[max(at - _NEAR, 0) : at].rpartition("\n")[2]
    if not before.strip() or _AFTER_A_SPEAKER.search(before):
        return False
    if _AFTER_A_WORD.search(before):
        starts_afresh = text[end : end + 2].lstrip(" ")[:1]
        return not (closer_next and (starts_afresh.isupper() or starts_afresh in "\r\n"))
    return not closer_next and bool(_SENTENCE_GOES_ON.match(text, end))


def _closer_is_mentioned(marker: re.Match[str], start: int | None, closer_next: bool) -> bool:
    text, (at, end) = marker.string, marker.span()
    if not _AFTER_A_WORD.search(text, max(at - 2, 0), at):
        return False
    padded = start is not None and text[start] == " "
    return closer_next or (not padded and bool(_SENTENCE_GOES_ON.match(text, end)))

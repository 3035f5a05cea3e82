"""The reasoning inside a model's raw output, between the markers that chat templates use."""

import re

_TAG = "think|thinking|thought|reasoning|seed:think"
_MARKER = re.compile(
    rf"(?P<opener><(?:{_TAG})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>"
    r"|<\|channel\|>analysis<\|message\|>)"
    rf"|</(?:{_TAG})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|(?P<turn_end><\|end\|>)"
)
_QUOTES = ("``", "''", '""')
_MID_SENTENCE = re.compile(r"[\w,] \Z")


def thoughts(text: str) -> list[str]:
    """Each marked passage; none if the text has no markers.

    The template may have supplied the first opener, and a length limit may have cut the closer.

    >>> thoughts("Add them.</think>It is 13.")
    ['Add them.']
    """
    if "<" not in text and "THINK]" not in text and "◁" not in text:
        return []
    found: list[str] = []
    start, mentioned = None, False
    for marker in _MARKER.finditer(text):
        at = marker.start()
        if text[at - 1 : at] + text[marker.end() : marker.end() + 1] in _QUOTES:
            continue
        if marker["opener"]:
            if start is not None and not text[start:at].strip():
                start = marker.end()
            elif _MID_SENTENCE.search(text, max(at - 2, 0), at):
                mentioned = True
            elif start is None:
                start = marker.end()
        elif mentioned and text[at - 1] == " ":
            mentioned = False
        elif start is not None:
            found.append(text[start:at])
            start = None
        elif not found and not marker["turn_end"]:
            found.append(text[:at])
    if start is not None:
        found.append(text[start:])
    return [passage.strip() for passage in found if passage.strip()] or [""] * bool(found)

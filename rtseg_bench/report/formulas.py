"""A trace's LaTeX formulas as trees of MathML, which browsers draw themselves.

The converter copies a trace's text into its output unescaped, and knows commands that link, style
or hide. So its markup never reaches a page: only known elements and attributes do, as data.
"""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

Tree = list[Any]
"""[tag, attributes if any, children or text...]"""

_FORMULA = re.compile(
    r"""
    ```.*?```|`[^`\n]*`|\\\$                                    # code, and a dollar sign
    |\$\$(?P<display>[^$]{1,2000})\$\$
    |\\\[(?P<bracketed>.{1,2000}?)\\\]
    |(?P<environment>\\begin\{(?P<name>[a-z]{1,20}\*?)\}.{1,2000}?\\end\{(?P=name)\})
    |\\\((?P<inline>.{1,500}?)\\\)
    |\$(?P<dollars>(?!\s)[^$\n]{1,500}(?<![\s\\]))\$(?!\w)      # not "$5 and $6"
    |(?P<boxed>\\boxed\{(?:[^{}]|\{[^{}]{0,100}\}){1,100}\})
    """,
    re.VERBOSE | re.DOTALL,
)
_DEEPEST = 50
_DISPLAYED = ("display", "bracketed", "environment")
# A comment would drop text, and macros can expand without bound.
_REFUSED = re.compile(r"(?<!\\)%|\\(?:def|let|(?:re)?new(?:command|environment)|Declare)(?![a-z])")
_CHARACTER = re.compile(r"&#x[0-9A-Fa-f]+;")
_TAGS = re.compile(
    "m(?:ath|row|i|n|o|text|space|frac|sqrt|root|style|enclose|padded"
    "|sub|sup|subsup|under|over|underover|table|tr|td)"
)
_ATTRIBUTES = re.compile(
    "display=block|(?:accent|columnalign|displaystyle|fence|form|mathvariant|movablelimits|notation"
    r"|stretchy)=[a-z -]+|(?:linethickness|scriptlevel|[lr]space|m(?:in|ax)size|width)"
    r"=[0-3](?:\.\d+)?(?:em)?"
)


def formulas(text: str) -> Iterator[tuple[int, int, Tree]]:
    """The span and tree of each formula that can be drawn. The others stay as they are written."""
    for found in _FORMULA.finditer(text):
        if (kind := found.lastgroup) and (tree := _drawn(found[kind], kind in _DISPLAYED)):
            yield *found.span(), tree


@lru_cache(maxsize=4096)
def _drawn(latex: str, displayed: bool) -> Tree | None:
    if _REFUSED.search(latex):
        return None
    # The converter lacks this environment.
    latex = re.sub(r"(\\(?:begin|end)\{align)ed\}", r"\1*}", latex)
    try:
        math = convert_to_element(latex, display="block" if displayed else "inline")
        return _tree(math) if "".join(math.itertext()).strip() else None
    except Exception:  # It has no common class for faulty LaTeX.
        return None


def _tree(element: Element, depth: int = 0) -> Tree:
    if depth > _DEEPEST or not _TAGS.fullmatch(element.tag):
        raise ValueError(element.tag)
    known = {k: v for k, v in element.attrib.items() if _ATTRIBUTES.fullmatch(f"{k}={v}")}
    text = _CHARACTER.sub(lambda found: html.unescape(found[0]), element.text or "")
    return [element.tag, *filter(None, [known, text]), *(_tree(e, depth + 1) for e in element)]

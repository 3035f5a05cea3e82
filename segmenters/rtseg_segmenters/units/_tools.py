"""Recognise tool calls and what tools print, in the common conventions."""

import re

from ._code import JSON
from ._patterns import LINE_END, SPACE, THINK_TAG, lines

_CALL_TAGS = (
    "tool_calls?|tool_use|tool_code|tool|function_calls?|function|invoke|use_mcp_tool|search"
    "|search_query|web_search|python|execute|execute_bash|execute_ipython|bash|code(?=>\\r?\\n)"
)
_OUTPUT_TAGS = (
    "(?:tool|function)_(?:responses?|results?|outputs?)|information|observation|search_results?"
    "|interpreter|execution_results?|stdout|stderr"
)
# These also wrap a model's own answer, so they count only straight after a call or code.
_REPLY_TAGS = "output|results?|response|documents"
_NAMESPACE = r"(?:\w{1,20}:)?"
_ATTRIBUTES = r"(?:=[\w.-]++|(?: \w++=[^\s<>\"]*+(?:\"[^\"\n<>]*+\")?)*+)>"
TAG_NAME = rf"{_NAMESPACE}(?:{_CALL_TAGS}|{_OUTPUT_TAGS}|{_REPLY_TAGS})"


def _element(names: str, group: str) -> str:
    """A tag and its content. The search for the closing tag gives up at the next opening one."""
    name = rf"{_NAMESPACE}(?P={group})"
    return (
        rf"<{_NAMESPACE}(?P<{group}>{names}){_ATTRIBUTES}"
        # Not talk about the tags: "between <search> and </search>".
        r"(?!\s*+(?:and|or|\.\.\.|\u2026)?\s*+</(?<=[^\n>]</)|\ (?:tags?|and|blocks?)\b)"
        rf"(?:[^<]++|<(?!/?{name}[ =>]))*+</{name}>"
    )


def _unclosed(names: str) -> str:
    """An element that was cut off, or whose closing tag the model forgot."""
    opener = rf"<{_NAMESPACE}(?:{names}){_ATTRIBUTES}"
    next_tag = rf"{THINK_TAG}|<(?:tool_call|function_calls|search|answer|{_OUTPUT_TAGS})>"
    rest = rf"(?:[^<]++|(?!{next_tag})<)*+"
    return (
        rf"(?<=\n){opener}(?! (?:tags?|and|is|blocks?)\b)"
        rf"(?:\s*+{JSON}|(?={SPACE}[\n<{{\[]){rest}"
        rf"|\s*+{lines(f'(?!{next_tag})')})"
        rf"|{opener}(?:\s*+{JSON}|(?=\s*+[<{{](?!/)){rest})"
        rf"|(?<=[.:>] ){opener}[^\n<.]*+\s*+\Z"
    )


def _tokens(opener: str, closer: str) -> str:
    """From one special token to another, which prose would not hold by chance."""
    return rf"(?:{opener})(?:[^<\[]++|(?!{opener}|{closer}|{THINK_TAG}).)*+(?:{closer})?"


def _deepseek(name: str) -> str:
    return rf"<[|\uff5c]tool[_\u2581]{name}[_\u2581](?:section_)?"


_HARMONY_START = r"(?:<\|start\|>assistant)?"
_CALL_TOKENS = (
    (_deepseek("calls") + "begin.>", _deepseek("calls") + "end.>"),
    (r"<\|begin_(?:of|search)_query\|>", r"<\|end_(?:of|search)_query\|>"),
    (r"<\|python_tag\|>", r"<\|eo[mt]_id\|>"),
    (rf"{_HARMONY_START}<\|channel\|>\w++ to=(?!assistant)", r"<\|(?:call|end)\|>"),
)
_OUTPUT_TOKENS = (
    (_deepseek("outputs") + "begin.>", _deepseek("outputs") + "end.>"),
    (r"<\|begin_(?:search_result|of_documents)\|>", r"<\|end_(?:search_result|of_documents)\|>"),
    (r"<\|start\|>[\w.]++ to=assistant", r"<\|end\|>"),
    (r"\[TOOL_RESULTS\]", r"\[/TOOL_RESULTS\]"),
)
TAGGED_CALL = "|".join(
    (
        _element(_CALL_TAGS, "call_tag"),
        _unclosed(_CALL_TAGS),
        *(_tokens(*pair) for pair in _CALL_TOKENS),
        rf"\[TOOL_CALLS\] ?(?:\w++\[ARGS\])?{JSON}",
    )
)
TAGGED_OUTPUT = "|".join(
    (
        _element(_OUTPUT_TAGS, "output_tag"),
        _unclosed(_OUTPUT_TAGS),
        *(_tokens(*pair) for pair in _OUTPUT_TOKENS),
    )
)
CALL_FENCE = re.compile(r"[`~]{3,}+ ?(?:tool_call|tool_code|tool_use|tool)\s")
OUTPUT_FENCE = re.compile(
    r"\s*+[`~]{3,}+ ?(?i:output|stdout|stderr|console|(?:tool|code)_(?:outputs?|result|response))\s"
)
# Fenced code is a call where its output follows.
ANSWERED = re.compile(rf"{OUTPUT_FENCE.pattern}|\s*+<(?:output|result|{_OUTPUT_TAGS})>")
JSON_CALL = re.compile(
    r'\[?\s*+\{\s*+"(?:name|tool|tool_name|function|action)": ?"[\w.-]++",\s*+'
    r'"(?:arguments|args|parameters|input|action_input)":'
)


def _field(names: str) -> str:
    return rf"\**+(?:{names})(?: \d++)?\**+:\**+"


_ANY_FIELD = SPACE + _field("Thought|Action|Action Input|Observation|Final Answer|Answer")
_VALUE = (
    rf"\s*+(?:{JSON}|```(?:[^`]++|`(?!``))*+```)"
    rf"|{lines(f'(?!{_ANY_FIELD})')}"
)
# "Action: see a doctor" is advice. A call names a tool, or has an input or an observation.
ACTION = (
    rf"{_field('Action')}(?:[^\n]*+\s++{_field('Action Input')}(?:{_VALUE})"
    rf"|(?=\s*+(?:\{{|```)| [\w.]++[\[(]| [a-z]++_\w++{LINE_END}| \w++\s*+\Z)(?:{_VALUE})"
    rf"|[^\n]*+(?=\s++{_field('Observation')}))"
)
# "Observation: n is odd" is reasoning, unless it answers a call.
REPLY = (
    rf"\s*+(?:{_element(_REPLY_TAGS, 'reply_tag')}|{_field('Observation')}"
    rf"(?:[^\n]*+(?:\n(?!{_ANY_FIELD})[^\n]*+)*+(?=\n{SPACE}{_field('Thought')})|{_VALUE}))"
)

_COMMANDS = (
    "apt|awk|bash|cargo|cat|cd|chmod|cp|curl|df|diff|docker|du|echo|env|export|find|gcc|git|go|grep"
    "|head|java|kubectl|ls|make|mkdir|mv|mypy|node|npm|npx|pip3?|ps|pwd|pytest|python3?|rg|rm|ruff"
    "|sed|sh|sort|ssh|sudo|tail|tar|touch|uv|wc|which|yarn"
)
_PROMPT = (
    rf"\$ (?:(?:{_COMMANDS})(?!\S| [=<>+])|\.?/\w|[a-z][\w.-]{{2,}}+ (?:\w++ )?--?[a-z])"
    rf"(?![^\n$]*+\$(?![\w({{?]))|[\w.-]++@[\w.-]++:[^\s$#]*+[$#] |>>> (?=[\w\[(])"
)
_OWN_VOICE = (
    r"(?:Ah|But|Good|Hmm|I|It|Let|Now|OK|Okay|So|That|The|This|Wait|We)\b"
    rf"[^\n]*[.?:]{LINE_END}"
)
COMMAND = rf"(?:{_PROMPT})[^\n]*+(?!\n(?!{_OWN_VOICE}|{SPACE}(?:\n|\Z)))"
TRANSCRIPT = rf"(?:{_PROMPT})" + lines(f"(?!{_OWN_VOICE})")

_ERROR = r"[\w.$]*(?:Error|Exception)\b"
_FRAME = r"[ \t]++at (?:[^\s(]++ ?){1,3}+\(?[^\n]*(?::\d++|Native Method|Unknown Source)"
_CHAINED = r"(?:During handling of the above|The above exception was) [^\n]*+\s++"
_PYTHON_TRACEBACK = (
    r"(?:Traceback \(most recent call last\):|File \"[^\"\n]++\", line \d++(?![^,\r\n]))[^\n]*+"
    r"(?:\n[ \t]++\S[^\n]*+|\nFile \"[^\n]*+)*+"
    rf"(?:\n(?:[\w.]++(?::|{LINE_END}))[^\n]*+)?+"
)
TRACEBACK = "|".join(
    (
        rf"{_PYTHON_TRACEBACK}(?:\s++{_CHAINED}{_PYTHON_TRACEBACK})*+",
        rf"(?:Exception in thread |Uncaught |(?=[^\n]*+\n[ \t]++at ){_ERROR})[^\n]*+(?=\n{_FRAME})"
        + lines(r"[ \t]++(?:at |\.\.\. )|Caused by: "),
        r"(?:panic: [^\n]*+\s++)?goroutine \d++ \[" + lines(r"\t|[^\s(]++\(|created by "),
        r"thread '[^'\n]++' panicked at " + lines(f"(?!{_OWN_VOICE})"),
        r"error(?:\[E\d++\])?: [^\n]*+(?=\n ++--> )" + lines(r" |\d++ ++\|"),
    )
)

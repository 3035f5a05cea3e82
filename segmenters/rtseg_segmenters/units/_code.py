"""Recognise code that has no fence: programs, SQL, diffs and JSON.

A program needs two lines, one of which neither prose nor maths would hold. Lines such as "x = 3"
count only beside such a line.
"""

import re

from ._patterns import LINE_END, SPACE, lines, nested

_MAX_LINES_BEFORE = 20
_MAX_JSON_DEPTH = 16

_KEYWORDS = (
    "and|as|async|await|class|const|def|else|final|for|from|function|if|import|in|int|is|lambda"
    "|long|mut|new|not|or|public|return|static|struct|void"
)
_WORD = rf"(?!(?:{_KEYWORDS})\b)[A-Za-z]++"
_STRING = r"\"(?:[^\"\\\n]++|\\.)*+\"|'(?<![A-Za-z]{2}')(?:[^'\\\n]++|\\.)*+'"
# Outside strings and comments: only ASCII, no LaTeX, no three words in a row and no final stop.
_NO_PROSE = (
    rf"(?=(?:{_STRING}|(?!{_WORD} {_WORD} {_WORD}\b)[A-Za-z0-9_]++"
    rf"|(?!\#|// |</think|[.?]{LINE_END})[\t -/:-@\[\]^`{{-~]"
    rf"|\\(?![A-Za-z()\[\]]).?)*+(?:\#|// |{LINE_END}))"
)
_NAME = r"[A-Za-z_][\w.]*+(?:\[[^\n=]*\])?+"
_TARGETS = rf"{_NAME}(?:, ?{_NAME})*+"
_REMARK = rf"(?:{SPACE}(?:\#|//)|{LINE_END})"
_TYPES = "auto|bool|boolean|char|const|double|float|int|let mut|long|size_t|String|unsigned|var"
_CALL = (
    r"(?:[a-z_]{2}\w*+\.[a-z_]{2}\w*+|enumerate|input|len|print|printf|println!?|range|sorted)\("
)
_STATEMENT = (
    rf"(?:{_TARGETS}(?:: \w[\w\[\], |]*?)? ?(?:[-+*/%|&^:]|//|<<|>>)?=|{_NAME}\(|@\w|[)\]}}{{]"
    r"|(?:assert|async|await|break|continue|del|done|elif|else|end|except|fi|finally|for|global"
    r"|if|pass|private|protected|public|raise|return|try|while|with|yield)\b"
    rf"|(?=[^\n]*[;{{]{_REMARK})[\w*+:-]{{2}})"
)
_BLOCK_HEAD = (
    # Not the cases of a formula: "if x > 0:" or "with friction:" above "y = 3".
    r"(?!(?!try|[^\n]*(?:range\(|==))[^\n]*+\n[ \t]++[A-Za-z](?:\(\w\))? = )"
    r"(?:(?:async )?for [\w, ()]{1,60} in |(?:if|while|with) (?![^\n]* = )|try(?=:))"
    rf"(?=[^\n]*:{_REMARK})[^\n]*+\n(?:{SPACE}(?:\#[^\n]*+)?\n){{0,3}}+"
    rf"[ \t]++{_NO_PROSE}{_STATEMENT}"
)
_CERTAIN = "|".join(
    (
        r"(?:async )?def \w++[(\[]",
        rf"class \w++(?:\([\w., =\[\]]*+\))?:{_REMARK}",
        rf"import [\w.]++(?: as \w++|(?:, [\w.]++)*+);?{_REMARK}|from [\w.]++ import [\w(*]",
        r"import [^\n]* from [\"']|using namespace \w|(?:package|use|using) [\w.:]++;",
        _BLOCK_HEAD,
        # The head of a block in braces, as against a set or a piecewise function.
        rf"(?=[a-z])(?![^\n]*[=:,] ?\{{)(?=[^\n]*[\w)>\]] ?\{{{_REMARK})"
        r"(?:[^\n(]*+\(|(?:class|do|enum|export|for|if|impl|interface|public|struct|type|while) )",
        rf"(?=[a-z])(?=[^\n]*(?:=>|\)) \{{{_REMARK})",
        rf"(?:{_TYPES})\b[ *&\[\]]++\w(?=[^\n]*;{_REMARK})|const \w++ = ",
        rf"(?=[a-z][^\n]*\){SPACE}\n{SPACE}\{{{LINE_END})",
        rf"(?=(?:for|if|while) [^\n]*; (?:do|then){LINE_END})",
        rf"(?=std::|cout <<|cin >>|\w\w++<\w[\w:<, ]*+>|(?:for|if|while) \([^\n]*(?:==|\+\+))"
        rf"(?=[^\n]*;{_REMARK})",
        rf"(?:await |return )?{_CALL}(?![^\n()]*+\) [=<>\u2264\u2265])|[a-z]\w*+\.\w++\.\w++\(",
        rf"{_TARGETS} ?(?:[-+*/]= |= ?(?:\[\]|\{{\}}|(?:True|False|None){_REMARK}"
        rf"|\[?(?:(?:int|list|map)\((?:int, ?)?)*+{_CALL}))",
    )
)
_DIRECTIVE = r"\#(?:include ?[<\"]|define [A-Z_]|pragma |!/)"
PROGRAM = rf"(?:(?={_CERTAIN}){_NO_PROSE}|{_DIRECTIVE})"

_LINE = re.compile(
    rf"(?P<indent>{SPACE})(?:(?P<blank>(?![^\n]))|(?P<fence>```|~~~|</?think)"
    rf"|(?P<certain>{PROGRAM})"
    rf"|(?P<comment>\#(?!\#)|//|/\*)|(?P<statement>(?={_STATEMENT}){_NO_PROSE})"
    rf"|(?P<terse>(?=r?(?:\"\"\"|'''))|(?![-+*] |\d++\. ){_NO_PROSE})|(?P<prose>))"
    # A string in triple quotes or a comment in /* */ carries the line on to its end.
    r"(?:\"{3}(?:[^\"]++|\"(?!\"\"))*+\"{3}|'{3}(?:[^']++|'(?!''))*+'{3}"
    rf"|{_STRING}|/\*(?:[^*/]++|\*(?!/)|/(?!\*))*+\*/"
    r"|[^\n\"'/<\\]++|\\.|(?!</?think)[^\n])*+"
)


_BEFORE_OPEN_STRING = re.compile(rf"(?:{_STRING}|\\.|[^\"']|(?<=[A-Za-z]{{2}})')*+")
_CODE_SO_FAR = re.compile(_NO_PROSE)


def _kind(line: str) -> str | None:
    return found.lastgroup if (found := _LINE.match(line)) else None


def stays_prose(start: str) -> bool:
    """Whether no line that begins so can open a program, or be taken in by a later one."""
    head = _BEFORE_OPEN_STRING.match(start)
    # A stop counts only at the line's end, which may be yet to come.
    line = f"{head[0] if head else ''} 0"
    kind = _kind(line)
    return kind == "fence" or (kind == "prose" and not _CODE_SO_FAR.match(line.lstrip()))


def is_no_code(line: str) -> bool:
    """The same for a whole line. The head of a block is known only by the lines below it."""
    kind, text = _kind(line), line.strip()
    return kind in ("prose", "fence") or (kind == "terse" and text[0] != "#" and text[-1] != ")")


def program_span(text: str, start: int, limit: int) -> tuple[int, int] | None:
    """The program around the line at `start`, which `PROGRAM` matches, from `limit` on."""
    first = start
    for _ in range(_MAX_LINES_BEFORE):
        before = text.rfind("\n", limit, first - 1) + 1
        line = _LINE.fullmatch(text, before, first - 1) if before else None
        if not line or line.lastgroup not in ("certain", "statement", "comment"):
            break
        first = before
    end = _program_end(text, start)
    return (first, end) if text.find("\n", first, end) >= 0 else None


def _program_end(text: str, start: int) -> int:
    end = at = start
    margin, after_blank, unsure = len(text), False, False
    while at < len(text) and (line := _LINE.match(text, at)):
        kind, indent = line.lastgroup, len(line["indent"])
        inner = indent > margin
        if kind == "blank":
            if unsure:
                break
            after_blank = True
        elif kind == "fence":
            break
        elif (
            kind == "certain"
            or (kind == "statement" and not after_blank)
            or (inner and not (kind == "prose" and after_blank))
        ):
            end, margin, after_blank, unsure = line.end(), min(margin, indent), False, False
        elif kind in ("statement", "comment"):  # or else maths, or a heading
            unsure = True
        else:
            break
        if not text.startswith("\n", line.end()):
            break
        at = line.end() + 1
    return end


_SQL_CLAUSES = (
    "AND|CROSS|ELSE|END|EXCEPT|FROM|FULL|GROUP|HAVING|INNER|JOIN|LEFT|LIMIT|OFFSET|ON|OR|ORDER"
    "|RETURNING|RIGHT|SELECT|SET|UNION|VALUES|WHEN|WHERE"
)
_SQL_GOES_ON = rf"[ \t]++(?![-*] )|[()]|--|(?:{_SQL_CLAUSES})\b|(?:{_SQL_CLAUSES.lower()})\b"
SQL = (
    r"(?=SELECT\b|INSERT INTO |UPDATE [\w.]++\s++SET |DELETE FROM |WITH (?:RECURSIVE )?\w++ AS ?\("
    r"|(?:CREATE|ALTER) (?:OR REPLACE |UNIQUE )?(?:TABLE|INDEX|VIEW) "
    rf"|select [^\n]*+\n{SPACE}from [\w.]++(?: \w++)?;?{LINE_END})"
    rf"(?![^\n]*[.?:]{LINE_END})(?=[^\n]*+\n(?:{_SQL_GOES_ON}))"
    + lines(rf"(?:{_SQL_GOES_ON})(?![^\n]*[.?]{LINE_END})")
)

_HUNK = r"@@ -\d++(?:,\d++)? \+\d"
_DIFF_HEAD = rf"diff --git |--- \S[^\n]*+\n\+\+\+ \S|{_HUNK}|\*\*\* Begin Patch"
_DIFF_LINE = r"[-+ \\]|@@|\*\*\* |diff --git |index \w++\.\.|(?:new|deleted) file mode"
# An empty line of context has often lost its space. After one, "- " is more likely a bullet.
DIFF = (
    rf"(?={_DIFF_HEAD})[^\n]*+"
    rf"(?:\n(?:{_DIFF_LINE})[^\n]*+|\n(?:\r?\n){{1,2}}(?=@@|[-+](?! \S|--)| {_NO_PROSE})[^\n]++)*+"
)

_JSON_STRING = r"\"(?:[^\"\\\n]++|\\.?)*+(?:\"|\s*+\Z)"
# Two words in a row are prose, so a bracket that is never closed swallows none.
JSON = r"(?=[\[{]\s*+(?:\{\s*+)?\"[^\"\n]++\" ?:|\[\r?\n\s*+\")" + nested(
    r"[\[{]",
    rf"{_JSON_STRING}|[\s,:.+-]++|\w++(?! \w)|//[^\n]*+",
    r"(?:[\]}]|\Z)",
    _MAX_JSON_DEPTH,
)

"""Base units on small cases. A "¦" marks each expected cut, and «...» each protected span."""

import re

import pytest

from rtseg_segmenters.units import base_units, clauses, marker_spans, protected_spans, sentences

SENTENCES = [
    "Double it. ¦We get ten.",
    "\n  Leading space stays. \n\n  ¦So does trailing.  \n",
    "é 😀 first. ¦Then 𝔸 second.",
    "A lone \ud800 is kept. ¦So is \udfff here.",
    # Numbers and lists
    "1. Round 2.75.\n¦2. Add 1,000.5 to it.",
    "## 2.1. The set-up\n¦**Step 3. Solve it.** ¦It is easy.",
    "a. First part\n¦iv. Fourth part",
    "There are 6! ways, or (n - 1)! / 2 with n! as a bound.",
    "It is 42! ¦Great.",
    "Take 1, 2, ..., n and 1 + ... + n. ¦Sum them.",
    # Abbreviations and variables
    "Pick a metal, e.g. iron, of approx. 5 kg. ¦Weigh it.",
    "By Eq. (3) and Fig. 2, Dr. Lee is right, i.e. it holds.",
    "All sets hold C. ¦Wait, do they?",
    "The current is 5 A\u202f. ¦They know.",
    "It is by J. K. Rowling. ¦Read it.",
    "Solve for x. ¦Substitute it. ¦Then D = -B. ¦Wait, no. ¦Try again.",
    "So (a - b) + (c - d) = 4 and f' is odd. ¦Also g' is even.",
    # Maths
    r"With \( y = 7. \) in mind, go on. ¦Note $k! = 1. 5$ too.",
    r"We find \( y = 7. \) ¦Next comes z.",
    r"The answer is \boxed{\text{No. Never}}. ¦Done.",
    "It follows that\n\\[\na = 1. \\\\[2pt]\n\nb = 2.\n\\]\n¦Good.",
    "It follows that\n$$\na = 1.\nB = 2.\n$$\n\n¦Good.",
    "Thus:\n\n¦$$ a = 1 $$",
    "See\n\\begin{align*}\na. B\n\\begin{cases}\n1\n\\end{cases}\n\\end{align*}\n¦Good.",
    "Tea is $2. ¦Cake is $4.50. ¦Both are $6.50.",
    "Tea is 2$. ¦Cake is 4$. ¦Fine.",
    "Take \\( a as given.\n\n¦Then \\( b \\) follows.",
    "Take \\[ a as given.\n\n¦Then \\[ b \\] follows.",
    "Take $$ a as given.\n\n¦Then $$ b $$ follows.",
    # Code
    "Call `a. B()` now. ¦It works.",
    "```c\nint a;\n\nf(a. B);\n```\n¦It compiles.",
    "~~~\na\n\nb\n~~~\n\n¦It runs.",
    "````md\n```py\na\n```\n\nB\n````\n\n¦It nests.",
    "```py\na = 1\nb = 2\n\n¦The fence is open. ¦Go on.",
    "```py\na = 1\n\n¦Again.\n\n¦```py\nb\n\nc\n```",
    # Quotes and Markdown
    'It says "no ties occur." ¦So count wins.',
    '"One wins. One loses." ¦That is the rule.',
    'It asks "is it odd?" and stops.',
    "**It is odd.** ¦So halve the rest.",
    "# Plan\n¦* find the mass\n¦* find the speed\n\n---\n\n¦Done.",
    "| a | b |\n|---|---|\n¦| Yes. It is | 2 |",
    "<think>¦Try it.¦</think>\n¦It is 4.",
    "A line that was wrapped at a fixed width goes\non in the next one.",
    "mass is known\n¦speed is not",
    "他说“好。”¦然后呢？！¦得3.5。",
]
CLAUSES = [
    "The sum is even, ¦so we halve it; ¦the rest is odd.",
    "If the sum is even, ¦we halve it. ¦Wait, but why?",
    "Here is the plan: ¦add the two, ¦and then take the root.",
    "We need the mass, the speed, and the time.",
    "The ratio is 3 : 4 at 10:30 for 1,000 people.",
    "Consider the set {x: x > 0} and f(x; y) and $a; b$ and `c, so d`.",
    "Case 1: it is odd.",
    "我们先把两边的数都加起来，¦再除以二。",
]
MARKERS = [
    "So it is 4. It is even. ¦Wait, is it?\n\n¦**Alternatively**, count. ¦Hmmm. ¦Let’s see.",
    "It is even, so halve it. Some are odd. So-called primes too. Waiting helps.",
    "Run `a. So b` first.",
]
PROTECTED = [
    r"«\(a\)», «\[b\]», «$c$», «$$d$$», «$ e $», «$f = 1 $», «`g`», «``h`i``», «\frac{1}{2}»",
    r"2«$\pi$» and 3«$x$», «$a$»«$b$», the «$n$»th",
    "«$a +\nb$»",
    r"It costs $3 («$x$» each), \$4 or \$5, $6-$7, $ 8 or $ 9.",
    r"Open \( and \[ and ` and $ stay prose.",
    "«`$a`» and «`b$`»",
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("split", "case"),
    [
        *((sentences, case) for case in SENTENCES),
        *((clauses, case) for case in CLAUSES),
        *((marker_spans, case) for case in MARKERS),
    ],
)
def test_cuts(split, case, line_end):
    pieces = case.replace("\n", line_end).split("¦")
    text = "".join(pieces)
    assert [text[start:end] for start, end in split(text)] == pieces


@pytest.mark.parametrize("case", PROTECTED)
def test_protected_spans(case):
    text = re.sub("[«»]", "", case)
    assert [text[start:end] for start, end in protected_spans(text)] == re.findall(
        "«([^»]*)»", case
    )


@pytest.mark.parametrize("split", [sentences, clauses, marker_spans])
def test_text_without_words(split):
    assert split("") == []
    assert split(" \n\n ") == [(0, 4)]
    assert split("... ?\n\n!") == [(0, 8)]


def test_a_long_line_is_cut_like_a_short_one():
    sentence = "Ask Dr. Lee about it. "
    size = len(sentence)
    assert sentences(sentence * 2000) == [(i * size, (i + 1) * size) for i in range(2000)]


def test_base_units_picks_the_unit():
    text = "The sum is even, so we halve it."
    assert base_units(text, "sent") == [(0, 32)]
    assert base_units(text, "clause") == [(0, 17), (17, 32)]
    with pytest.raises(ValueError, match="'word'"):
        base_units(text, "word")

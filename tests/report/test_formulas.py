import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rtseg_bench.report.formulas import formulas


@pytest.mark.parametrize(
    "formula",
    [
        r"\( x^2 \)",
        "$a < b$",
        "$$\n\\frac12\n$$",
        "\\[\n\\begin{aligned} a &= 1 \\\\ b &= 2 \\end{aligned}\n\\]",
        r"\begin{align*} a &= 1 \end{align*}",
        r"\boxed{\frac{1}{2}}",
        r"$50\%$",
    ],
)
def test_formulas_are_found(formula):
    text = f"So {formula}, then."
    assert [text[start:end] for start, end, _ in formulas(text)] == [formula]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $6, or $5-$6.",
        r"From \$x to \$.",
        "`echo $a-$` and\n```\n$x$\n```",
        r"\( \frac{ \)",
        r"\( 50% of it \)",
        r"\(\phantom{hidden}\)",
        r"\(\def\a{\a\a}\a\)",
        r"\(\newcommand{\a}{\a\a}\a\)",
        "$$" + "{" * 900 + "x" + "}" * 900 + "$$",
    ],
)
def test_what_cannot_be_drawn_whole_stays_as_written(text):
    assert not list(formulas(text))


def test_signs_become_characters():
    [(_, _, tree)] = formulas(r"$\alpha<1$")
    assert tree == ["math", ["mrow", ["mi", "α"], ["mo", "<"], ["mn", "1"]]]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                r"\href{page}{x}",
                r"\style{top:0}{x}",
                r"\class{row}{x}",
                r"\color{white}",
                "{",
                "}",
                r"\hspace{999em}",
                r"\text{<b>}",
                r"\frac",
                "^",
                "x",
                r"\left(",
                r"\right)",
                "&",
            ]
        )
    )
)
def test_no_formula_links_styles_or_takes_the_page_over(parts):
    drawn = json.dumps([*formulas(rf"\({''.join(parts)}\)")])
    assert not re.search('"(href|style|class|mathcolor)":|"999em"', drawn)

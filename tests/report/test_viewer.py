"""The viewer in a real browser. The `page` fixture fails on console messages and requests."""

from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from rtseg_bench import Segment, Trace
from rtseg_bench.report.viewer import viewer_page


@pytest.fixture
def view(page, project):
    def open_view(**names):
        page.goto(f"{(project / 'board/viewer.html').as_uri()}#{urlencode(names)}")
        page.evaluate("new Promise(requestAnimationFrame)")

    return open_view


@pytest.fixture
def show(page, tmp_path):
    def open_traces(items, title="own"):
        path = tmp_path / "own.html"
        path.write_text(viewer_page(iter(items), title), "utf-8")
        page.goto(path.as_uri())

    return open_traces


def column(page, place):
    return page.locator(f"#rows .piece:nth-child({place}) .text").all_text_contents()


def heads(page):
    return page.locator("#heads b").all_inner_texts()


def marked(page, kind):
    return page.locator(f".piece:has(.{kind}) .text").all_inner_texts()


def test_the_board_leads_to_a_rows_worst_trace_and_back(page, project, hostile):
    page.goto((project / "board/index.html").as_uri() + "#gold")
    page.locator("section:visible .ranking").get_by_text(hostile, exact=True).click()
    page.get_by_role("link", name="Open in the viewer").click()
    page.wait_for_selector("#rows .piece")
    assert page.locator("#trace option").first.inner_text() == "F1 0.66 · t7"
    assert heads(page) == [f"Annotator {hostile}", "Annotator a", hostile]
    page.get_by_label("Show formulas as source").check()
    pieces = ["Plan 😀😀😀😀😀 it.", "Secret", "sentence.", f"{hostile}.", "Check it.", "Done H"]
    assert column(page, 1) == column(page, 2) == column(page, 3) == pieces
    page.get_by_role("link", name="Back to the board").click()
    page.wait_for_selector(".ranking:visible")
    assert page.locator("h2:visible").all_inner_texts() == ["gold"]


def test_errors_are_marked_and_counted_as_the_segmenters(page, view, hostile):
    view(segmenter=hostile, trace="t7")
    assert marked(page, "missed") == ["Secret"]
    assert marked(page, "extra") == ["sentence.", "Done H"]
    assert marked(page, "wrong") == ["sentence.", "Check it.", "Done H"]
    assert page.locator(".tag.extra").all_inner_texts() == [
        "extra boundary",
        f"extra boundary: annotator {hostile} has none",
    ]
    assert page.locator(".tag.wrong").last.inner_text() == "wrong label: the gold has Check"
    assert page.locator(".piece:not(:last-child) :is(.missed, .extra, .wrong)").count() == 0
    assert page.locator("#counts li").last.inner_text() == (
        f"{hostile} misses 1 boundary and adds 1, and has 3 wrong labels, against annotator a."
    )
    page.get_by_label("Next trace").click()
    assert marked(page, "missed") == marked(page, "wrong") == []
    view(segmenter="partial")
    assert "failed on this trace: no prediction" in page.inner_text("#counts")


def test_another_segmenter_keeps_the_trace_and_two_can_be_compared(page, view, hostile):
    view(segmenter="exact", trace="t3")
    page.select_option("#segmenter", "shifted")
    page.select_option("#compare", hostile)
    assert (page.input_value("#trace"), column(page, 4)[-1]) == ("t3", "Done D")
    assert heads(page)[2:] == ["shifted§", hostile]
    assert "Developed on these texts" in page.inner_text("#marks")
    assert page.locator("#trace option").first.inner_text() == "F1 0.93 and 0.66 · t7"
    page.select_option("#benchmark", "starter-rf")
    assert heads(page) == ["Gold", "punctuation"]
    assert not page.is_visible("#unknown")


def test_the_address_names_the_view(page, view, hostile):
    view()
    page.select_option("#segmenter", "whole")
    page.select_option("#trace", hostile)
    address = page.url
    assert parse_qs(urlsplit(address).fragment) == {
        "benchmark": ["gold"],
        "segmenter": ["whole"],
        "trace": [hostile],
    }
    view(segmenter="gone")
    assert page.inner_text("#unknown") == "This page has no segmenter “gone”."
    page.goto(address)
    page.reload()
    assert (heads(page)[-1], column(page, 3)[-1]) == ("whole", "Done A")


def test_menus_and_columns_agree_after_back_and_forward(page, view):
    view(segmenter="exact")
    page.select_option("#segmenter", "whole")
    page.get_by_role("link", name="Back to the board").click()
    page.wait_for_selector(".ranking:visible")
    for move, name, size in (
        (page.go_back, "whole", 1),
        (page.go_back, "exact", 5),
        (page.go_forward, "whole", 1),
    ):
        move()
        page.locator("#heads b").get_by_text(name).wait_for()
        assert page.input_value("#segmenter") == name
        assert page.locator(".piece.cut:last-child").count() == size


@pytest.mark.parametrize("folders", [["before", "after"], ["results", "results"]])
def test_runs_before_and_after_a_change_can_be_compared(page, copy, cli, folders):
    for folder, source in zip(folders, ("shifted.jsonl", "exact.jsonl"), strict=True):
        Path("mine.jsonl").write_bytes(Path(source).read_bytes())
        for _ in range(2):
            cli("score", "--predictions", "mine.jsonl", "-b", "gold.jsonl", "--out", folder)
    assert cli("leaderboard", *folders, "--out", "new").code == 0
    assert Path("new/leaderboard.csv").read_text("utf-8").count('"mine"') == 1
    page.goto(Path("new/viewer.html").resolve().as_uri() + "#segmenter=mine")
    [earlier] = page.locator("#compare option", has_text="earlier").all_inner_texts()
    assert earlier.startswith(f"mine (earlier: {folders[0]}, ")
    page.select_option("#compare", label=earlier)
    assert [page.locator(f".piece:nth-child({at}) .wrong").count() for at in (3, 4)] == [0, 4]


def test_given_boundaries_show_each_annotators_spans(page, view, hostile):
    view(benchmark="gold (gold boundaries)")
    assert heads(page)[2:] == [
        f"mine.py:planner on the spans of annotator {name}" for name in (hostile, "a")
    ]
    cuts = [page.locator(f".piece.cut:nth-child({at})").count() for at in range(1, 5)]
    assert cuts == [4, 5, 4, 5]
    assert [page.locator(f".piece:nth-child({at}) .wrong").count() for at in (3, 4)] == [2, 3]
    assert page.locator("#trace option").first.inner_text().startswith("Kappa")


def test_a_chip_filters_counts_and_jumps(page, view):
    view(segmenter="exact", trace="t1")
    chip = page.locator("#chips button", has_text="Check")
    assert chip.inner_text() == "Check 1 | 2 | 2"
    chip.click()
    shown = page.locator("#rows .row:visible .piece:last-child .text")
    assert shown.all_inner_texts() == ["Check it.", "Done B"]
    assert page.inner_text("#position") == "1 of 2 matches"
    page.get_by_label("Next match").click()
    page.get_by_label("Show the rest too").check()
    assert (shown.count(), page.inner_text(".current .text")) == (5, "Done B")
    page.get_by_label("Show the rest too").uncheck()
    page.locator("#chips button", has_text="extra boundary").click()
    assert shown.all_inner_texts() == ["Done B"]
    page.keyboard.press("Enter")
    assert shown.count() == 5


def test_searching_the_traces(page, view):
    view(segmenter="exact", trace="t1")
    page.fill("#find", "IT. done c")
    assert page.locator("#trace option").count() == 1
    assert page.locator(".piece:last-child mark").all_inner_texts() == ["it.", "Done C"]
    page.keyboard.press("Enter")
    assert page.inner_text(".current .text") == "Check it."
    page.fill("#find", ".*[")
    assert page.inner_text("#nothing") == "No trace has this text."
    page.fill("#find", "")
    assert page.locator("#trace option").count() == 12


def test_on_a_phone_the_text_has_the_whole_width(page, view):
    page.set_viewport_size({"width": 360, "height": 700})
    view(segmenter="shifted", compare="whole")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    texts = page.locator("#rows .text:visible")
    assert texts.count() == 5
    assert texts.first.bounding_box()["width"] > 330
    assert page.locator(".tag.wrong").first.is_visible()


def test_formulas_are_drawn_and_their_text_stays_text(page, show):
    markup = "</mtext><img src=x onerror=alert(1)>"
    text = rf"😀 \(\frac12\) $\href{{page}}{{y}}$ \(\text{{{markup}}}\) $a + b$"
    show([(Trace("a", text), [Segment(0, len(text) - 3), Segment(len(text) - 3, len(text))])])
    assert page.locator("math").count() == 3
    top, bottom = (each.bounding_box() for each in page.locator("mfrac > *").all())
    assert top["y"] < bottom["y"]
    assert page.locator("math").last.text_content().replace("\xa0", " ") == markup
    assert page.locator("#rows :is(img, [href])").count() == 0
    assert column(page, 1)[-1] == "b$"
    page.get_by_label("Show formulas as source").check()
    assert " ".join(column(page, 1)) == text


def test_the_viewer_without_gold(page, show, hostile):
    items = [
        (Trace("a", " 𝑥😀 one. <!--<script> </script>"), [Segment(0, 8), Segment(8, 12, "Fact")]),
        (Trace("a", ""), []),
    ]
    show(items, hostile)
    assert page.title() == page.inner_text("h1") == hostile
    assert column(page, 1) == [" 𝑥😀 one.", "<!--<script> </script>"]
    assert page.locator(".tag").all_inner_texts() == ["Fact"]
    assert not page.is_visible("#segmenter")
    assert not page.is_visible("#board")
    page.get_by_label("Next trace").click()
    assert column(page, 1) == [""]


def test_the_viewer_without_traces(page, show):
    show([])
    assert page.inner_text("#nothing") == "There are no traces."

"""The pages in a real browser. The `page` fixture fails on console messages and requests."""

import shutil

import pytest

from rtseg_bench import Segment, Trace
from rtseg_bench.report.viewer import viewer_page

NAMES = "section:visible .ranking tbody .name"


def names(page):
    return [text.split("\n")[0] for text in page.locator(NAMES).all_inner_texts()]


def sort_by(page, title):
    page.locator("section:visible .ranking thead").get_by_text(title, exact=True).click()


def column(page, place):
    return page.locator(f"#rows .piece:nth-child({place}) .text").all_text_contents()


def test_switching_benchmark_in_a_page_that_stands_alone(page, project, tmp_path):
    page.goto(shutil.copy(project / "board/index.html", tmp_path / "alone.html").as_uri())
    assert page.locator("h2:visible").all_inner_texts() == ["Overview"]
    for title in ("gold (first 3)", "starter-rf"):
        page.get_by_role("link", name=title).click()
        page.get_by_role("heading", name=title).wait_for()
        assert page.locator("h2:visible").all_inner_texts() == [title]
    assert names(page) == ["punctuation"]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_sorting(page, project):
    page.goto((project / "board/index.html").as_uri() + "#gold")
    for title, place, best_is_high in (("R", 5, True), ("WindowDiff", 7, False)):
        cells = page.locator(f"section:visible .ranking td:nth-child({place})")
        for falling in (best_is_high, not best_is_high):
            sort_by(page, title)
            values = [float(text.split()[0]) for text in cells.all_inner_texts()]
            assert len(set(values)) > 3
            assert values == sorted(values, reverse=falling)
            direction = page.locator("[aria-sort]").get_attribute("aria-sort")
            assert direction == ("descending" if falling else "ascending")
    for _ in range(2):
        sort_by(page, "Rank")
        assert {*names(page)[-4:]} == {"annotators", "partial", "peeked", "silent"}
    sort_by(page, "Segmenter")
    assert names(page)[-2:] == ["silent", "whole"]


def test_a_row_opens_and_leads_to_its_worst_trace(page, project, hostile):
    page.goto((project / "board/index.html").as_uri() + "#gold")
    assert page.locator(".confusion").first.get_by_text(hostile, exact=True).count() == 2
    page.locator(NAMES).get_by_text(hostile, exact=True).click()
    assert f"--name '{hostile}'" in page.locator(".more:visible code").inner_text()
    page.get_by_role("link", name="Open in the viewer").click()
    page.wait_for_selector("#rows .piece")

    assert page.locator("#trace option").first.inner_text() == "F1 0.66 · t7"
    assert page.locator("#heads b").all_inner_texts() == [
        f"Annotator {hostile}",
        "Annotator a",
        hostile,
    ]
    pieces = ["Plan 😀😀😀😀😀 it.", "Secret", "sentence.", f"{hostile}.", "Check it.", "Done H"]
    assert column(page, 1) == column(page, 2) == column(page, 3) == pieces
    assert page.locator(".piece.missed .text").all_inner_texts() == ["Secret"] * 2
    assert page.locator(".piece.spurious .text").all_inner_texts() == ["sentence.", "Done H"]
    assert page.locator(".tag.spurious").all_inner_texts() == [
        "spurious",
        f"spurious for {hostile}",
    ]
    assert page.locator(".piece.missed .tag").first.inner_text() == hostile
    colours = page.locator("#rows .piece").evaluate_all("all => all.map(p => p.style.background)")
    assert len(set(colours)) == 3

    page.get_by_label("Next trace").click()
    assert page.locator(".piece.missed").count() == 0
    page.select_option("#system", "partial")
    assert "no prediction" in page.locator("#error").inner_text()
    page.select_option("#set", "starter-rf")
    assert page.locator("#heads b").all_inner_texts() == ["Gold", "punctuation"]


@pytest.mark.parametrize("name", ["index.html", "index.html#gold", "viewer.html"])
def test_nothing_sticks_out_on_a_phone(page, project, name):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{(project / 'board').as_uri()}/{name}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_viewer_without_gold(page, tmp_path, hostile):
    items = [
        (Trace("a", f" 𝑥😀 one. <!--<script> {hostile}"), [Segment(0, 8), Segment(8, 12, "Fact")]),
        (Trace("empty", ""), []),
    ]
    path = tmp_path / "own.html"
    path.write_text(viewer_page(iter(items), hostile), "utf-8")
    page.goto(path.as_uri())
    assert page.title() == page.inner_text("h1") == hostile
    assert column(page, 1) == [" 𝑥😀 one.", f"<!--<script> {hostile}"]
    assert page.locator(".tag").all_inner_texts() == ["Fact"]
    assert not page.is_visible("#system")
    page.get_by_label("Next trace").click()
    assert column(page, 1) == [""]

    path.write_text(viewer_page([], "nothing"), "utf-8")
    page.reload()
    assert page.inner_text("#rows") == "There are no traces."

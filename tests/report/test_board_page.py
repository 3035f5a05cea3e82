"""The board in a real browser. The `page` fixture fails on console messages and requests."""

import csv
import shutil

import pytest

PHONE = {"width": 390, "height": 700}
NAMES = "section:visible .ranking tbody .name"


@pytest.fixture
def board(page, project):
    def open_section(name=""):
        page.goto(f"{(project / 'board/index.html').as_uri()}#{name}")

    return open_section


def names(page):
    return [text.split("\n")[0] for text in page.locator(NAMES).all_inner_texts()]


def heading(page, title):
    return page.locator(f"section:visible .ranking thead th:has(button:text-is('{title}'))")


def column(page, title):
    place = heading(page, title).evaluate("cell => cell.cellIndex") + 1
    cells = page.locator(f"section:visible .ranking tr:not(.more) > td:nth-child({place})")
    return dict(
        zip(names(page), (text.split("\n")[0] for text in cells.all_inner_texts()), strict=True)
    )


def test_it_opens_with_the_task_the_key_and_an_answer(page, board):
    board()
    assert page.locator("h2:visible").all_inner_texts() == ["gold"]
    for part in (".example", ".opening .card", ".advice", ".summary thead"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] < page.viewport_size["height"]
    assert page.locator(".summary thead th").all_inner_texts()[1:] == [
        "Boundaries (F1)",
        "Labels (kappa)",
        "Time (s/10k)",
    ]
    assert "[.929, .929]" in page.locator(".summary tbody", has_text="exact").first.inner_text()
    assert "against each other" in page.inner_text(".summary .reference")
    assert page.locator("nav a").last.inner_text() == "starter-rf"


def test_switching_benchmark_in_a_page_that_stands_alone(page, project, tmp_path):
    page.goto(shutil.copy(project / "board/index.html", tmp_path / "alone.html").as_uri())
    for title in ("All benchmarks", "gold (first 3)", "starter-rf"):
        page.get_by_role("link", name=title).click()
        page.get_by_role("heading", name=title).wait_for()
        assert page.locator("h2:visible").all_inner_texts() == [title]
    assert names(page) == ["punctuation"]
    assert "Cuts after" in page.locator(NAMES).inner_text()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_sorting(page, board):
    board("gold")
    for title, best_is_high in (("R", True), ("WindowDiff", False)):
        for falling in (best_is_high, not best_is_high):
            heading(page, title).click()
            values = [float(v) for name, v in column(page, title).items() if "‡" not in name]
            assert len(set(values)) > 3
            assert values == sorted(values, reverse=falling)
            direction = heading(page, title).get_attribute("aria-sort")
            assert direction == ("descending" if falling else "ascending")
    heading(page, "Segmenter").click()
    assert names(page)[-2:] == ["silent‡", "whole"]


def test_sorting_by_kappa_shows_kappas_ranks(page, board, project):
    board("gold")
    assert column(page, "Rank")["shifted§"] == "=1"
    heading(page, "Kappa").click()
    assert "by Kappa" in heading(page, "Rank").inner_text()
    ranks = column(page, "Rank")
    assert (ranks["exact"], ranks["shifted§"], ranks["whole"]) == ("=1", "3", "")
    with (project / "board/leaderboard.csv").open(encoding="utf-8") as file:
        [row] = [row for row in csv.DictReader(file) if row["segmenter"] == "shifted"]
    assert (row["rank"], row["label_kappa_rank"]) == ("1", "3")
    assert column(page, "Kappa")["whole"] == "no labels"


def test_unranked_rows_stay_apart_and_say_why(page, board):
    board("gold")
    for title in ("R", "R", "Pk"):
        heading(page, title).click()
        assert {*names(page)[-3:]} == {"partial‡", "peeked‡", "silent‡"}
    assert "Unranked: tuned on these texts" in page.locator(NAMES, has_text="peeked").inner_text()


def test_ratio_says_that_it_sorts_by_distance_from_one(page, board):
    board("gold")
    for words, furthest_first in (("nearest", False), ("furthest from", True)):
        heading(page, "Ratio").click()
        hint = heading(page, "Ratio").evaluate("cell => getComputedStyle(cell, '::after').content")
        assert words in hint
        gaps = [abs(float(v) - 1) for name, v in column(page, "Ratio").items() if "‡" not in name]
        assert gaps == sorted(gaps, reverse=furthest_first)


@pytest.mark.parametrize("width", [390, 1280])
def test_headings_stay_in_view_and_never_hide_the_focus(page, board, width):
    page.set_viewport_size({"width": width, "height": 400})
    board("gold")
    page.locator(f"{NAMES} button").last.focus()
    page.locator(NAMES).last.evaluate("cell => cell.scrollIntoView({block: 'end'})")
    assert heading(page, "F1").bounding_box()["y"] == pytest.approx(0, abs=1)
    for _ in range(16):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate("""() => {
            const box = document.activeElement.getBoundingClientRect();
            return document.activeElement.contains(document.elementFromPoint(box.x + 4, box.y + 4));
        }""")


@pytest.mark.parametrize("name", ["", "_overview", "gold"])
def test_on_a_phone_no_number_is_cut_and_every_column_can_be_reached(page, board, name):
    page.set_viewport_size(PHONE)
    board(name)
    table, seen = page.locator("section:visible .scores").first, set()
    more = page.locator("section:visible .pager button").nth(1)
    while True:
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert table.locator("td:visible").evaluate_all("""cells => cells.every(cell =>
            cell.getBoundingClientRect().right <= innerWidth
            && cell.scrollWidth <= cell.clientWidth)""")
        seen.update(table.locator("thead th:visible").all_text_contents())
        if more.is_disabled():
            break
        more.click()
    assert seen == {*table.locator("thead th").all_text_contents()}


def test_a_row_opens_and_its_command_can_be_copied(page, board, hostile):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    board("gold")
    assert page.locator(".confusion").first.get_by_text(hostile, exact=True).count() == 2
    page.locator(NAMES).get_by_text(hostile, exact=True).click()
    page.locator(".more:visible").get_by_role("button", name="Copy").click()
    page.get_by_text("Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == page.inner_text(".more:visible code")
    assert copied.startswith("rtseg-bench score")
    assert f"--name '{hostile}'" in copied


@pytest.mark.parametrize("name", ["index.html", "viewer.html"])
def test_pages_follow_the_readers_theme(page, project, name):
    page.goto((project / "board" / name).as_uri())
    lightness = """element => {
        const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
        const style = getComputedStyle(element);
        return [style.backgroundColor, style.color].map(colour => {
            pen.fillStyle = colour;
            pen.fillRect(0, 0, 1, 1);
            return pen.getImageData(0, 0, 1, 1).data[1] > 128;
        });
    }"""
    for scheme, expected in (("light", [True, False]), ("dark", [False, True])):
        page.emulate_media(color_scheme=scheme)
        for part in ("body", ".tinted"):
            assert page.locator(part).first.evaluate(lightness) == expected


def test_plots_follow_the_readers_theme(page, project):
    page.emulate_media(color_scheme="dark")
    page.goto((project / "board/plots/overview.svg").as_uri())
    fill = "element => getComputedStyle(element).fill"
    assert page.locator("path").first.evaluate(fill) == "rgb(20, 24, 31)"
    assert page.locator("text").first.evaluate(fill) == "rgb(227, 232, 239)"

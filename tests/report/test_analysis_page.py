import shutil

import pytest

CUT_OFF = """[...document.querySelectorAll("td, img")]
    .some(each => each.getBoundingClientRect().right > innerWidth)"""


@pytest.mark.parametrize("width", [390, 1300])
def test_the_page_stands_alone_and_fits_the_screen(page, cli, jsonl, tmp_path, width):
    odd = "<img src=x onerror=alert(1)>"
    records = [
        {
            "id": f"{model}{n}",
            "text": "x" * (size + n % 5) + "y" * (20 + n),
            "question": f"Q{n}",
            "segmenter": "lexical-ta",
            "segments": [
                {"text": "x" * (size + n % 5), "label": "Self Checking"},
                {"text": "y" * (20 + n), "label": odd},
            ],
            "meta": {"model": model},
        }
        for n in range(30)
        for model, size in (("small", 5), ("a-far-longer-name-of-a-model-32B", 20), (odd, 40))
    ]
    assert cli("analyse", jsonl("in.jsonl", *records), "--by", "model", "--out", "out").code == 0
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(shutil.copy(tmp_path / "out/index.html", tmp_path / "alone.html").as_uri())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 8
    assert not page.evaluate(CUT_OFF)
    assert f"small minus {odd}" in page.get_by_role("region", name="Differences").first.inner_text()
    assert "P 0." in page.get_by_role("region", name="Share of the text").inner_text()

import json
import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rtseg_bench.core.schemas import RF, TA
from rtseg_bench.core.usage import Usage
from rtseg_bench.metrics.catalogue import METRICS
from rtseg_bench.report.board.folder import MANIFEST, write_board
from rtseg_bench.report.board.plots.curves import curves_of
from rtseg_bench.report.board.plots.label_placement import place_labels
from rtseg_bench.report.board.rows import Row
from rtseg_bench.report.board.timing import timing_of
from rtseg_bench.report.palette import label_colour
from rtseg_bench.results.store import load_results
from rtseg_bench.statistics.bootstrap import Estimates


@pytest.fixture(scope="module")
def results(project):
    found = load_results([project / "results/gold"])
    return {result.title: result for result in found if not result.benchmark.limit}


def test_a_time_is_borrowed_only_from_the_same_segmenter_options_and_hardware(results):
    base = results["random"]
    cached = base.model_copy(update={"usage": Usage(0.1, cache_hits=9)})
    first = base.model_copy(update={"usage": Usage(3), "signature": "x", "traces": base.traces[:2]})
    expected = 3 * 10_000 / (2 * base.traces[0].characters)
    assert timing_of(cached, [cached, first]).seconds == pytest.approx(expected)
    assert timing_of(results["random-tuned"], [cached, first]).seconds == pytest.approx(expected)
    assert timing_of(base, [first, base]).run is base
    assert timing_of(cached, [first.model_copy(update={"hardware": "other"})]) is None
    for change in (
        {"options": {"rate": 1}},
        {"name": "other"},
        {"source": None},
        {"boundaries": "gold"},
    ):
        other = first.model_copy(update={"segmenter": first.segmenter.model_copy(update=change)})
        assert timing_of(cached, [other]) is None


def test_curves_hold_other_options_at_the_segmenters_own(results):
    fall, rise = curves_of(results["mine.py:by_share-tuned"])
    everything = (1, (1 + 3 / 4) / 2)
    assert (fall.variant, rise.variant) == ("direction=fall", "direction=rise")
    assert np.allclose(fall.points, [((2 / 4 + 2 / 3) / 2, 1), everything])
    assert np.allclose(rise.points, [((2 / 4 + 1 / 3) / 2, 3 / 4), everything])
    [control] = curves_of(results["random-tuned"])
    assert control.is_control
    assert not list(curves_of(results["random"]))


@pytest.mark.parametrize("value", [0.6875, 0.0625, 0.0])
def test_noise_in_the_last_digit_tips_no_rounding(value):
    noisy = (math.nextafter(value, -1), value, math.nextafter(value, 1))
    rows = [Row("", Estimates(metrics={"pk": each}, intervals={})) for each in noisy]
    assert len({row.value_text(METRICS["pk"]) for row in rows}) == 1


@pytest.mark.parametrize("seed", range(5))
def test_labels_of_clustered_points_stay_apart_and_inside(seed):
    generator, frame = np.random.default_rng(seed), (470, 320)
    clusters = generator.uniform(30, 290, (6, 2))
    points = clusters.repeat(4, axis=0) + generator.normal(0, 3, (24, 2))
    sizes = np.stack([generator.uniform(30, 90, 24), np.full(24, 11)], axis=1)
    centres, _ = place_labels(points, sizes, frame, [])
    assert ((centres >= sizes / 2) & (centres + sizes / 2 <= frame)).all()
    for a, b in combinations(range(24), 2):
        assert (abs(centres[a] - centres[b]) >= (sizes[a] + sizes[b]) / 2).any()


@settings(derandomize=True, deadline=None)
@given(st.none() | st.sampled_from(RF.labels + TA.labels) | st.text())
def test_black_text_is_legible_on_every_colour(label):
    channels = np.frombuffer(bytes.fromhex(label_colour(label).removeprefix("#")), np.uint8) / 255
    luminance = ((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    assert (luminance + 0.05) / 0.05 >= 7


@pytest.mark.parametrize("schema", [RF, TA])
def test_a_schemas_labels_differ_in_colour(schema):
    assert len({*map(label_colour, [*schema.labels, None])}) == len(schema.labels) + 1


def test_a_rebuild_removes_only_its_own_unchanged_files(tmp_path):
    board = tmp_path / "board"
    write_board(board, {"kept": "a\n", "stale": "b", "edited": "c"})
    (board / "kept").write_bytes(b"a\r\n")
    (board / "edited").write_text("mine")
    (tmp_path / "outside").write_text("b")
    hashes = json.loads((board / MANIFEST).read_text())
    (board / MANIFEST).write_text(json.dumps(hashes | {"../outside": hashes["stale"]}))
    write_board(board, {"kept": "new"})
    assert {path.name for path in board.iterdir()} == {MANIFEST, "kept", "edited"}
    assert (board / "kept").read_text() == "new"
    assert (tmp_path / "outside").exists()


def test_a_sweep_over_members_does_not_take_the_time_of_the_default_members():
    rows = {r.title: r for r in load_results(["published"]) if r.benchmark.name == "human-ta"}
    assert timing_of(rows["fusion"], [rows["fusion"]]) is not None
    assert timing_of(rows["fusion-all"], [rows["fusion"]]) is None

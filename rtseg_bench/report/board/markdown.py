"""A board as Markdown: the answer first, and the long tables folded away."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.report.board import wording
from rtseg_bench.report.board.model import Board, Table
from rtseg_bench.report.board.plots import Plots
from rtseg_bench.report.board.rows import Row
from rtseg_bench.report.board.summary import Summary
from rtseg_bench.report.figures import Plot
from rtseg_bench.report.plain_text import markdown_text


def board_markdown(board: Board, summaries: Sequence[Summary], plots: Plots) -> str:
    steps = [[label, text] for text, label in wording.EXAMPLE.items()]
    blocks = [
        "# Leaderboard",
        f"{wording.TASK} {wording.EXAMPLE_CAPTION}",
        _table(["Label", "Step"], steps),
        _facts(wording.MEASURES),
        wording.key(row for table in board.tables for row in table.rows),
        *(block for summary in summaries for block in _summary(summary)),
        "## All benchmarks",
        "[index.html](index.html) has every metric with its interval, sortable tables, confusion"
        " matrices, and each row's model, options, tuning and command. The tables are also in"
        " [CSV](leaderboard.csv) and LaTeX ([compact](summary.tex), [full](leaderboard.tex))."
        " `rtseg-bench leaderboard` wrote all of them.",
        *_figure(plots.overview),
        wording.COLUMNS,
        *(block for table in board.tables for block in _section(table, plots.by_slug[table.slug])),
        "## Segmenters",
        _facts(wording.descriptions(board)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _summary(summary: Summary) -> Iterator[str]:
    table, metrics, rows, advice = summary
    yield f"## {markdown_text(wording.schema_heading(table))}"
    labels = ", ".join(wording.definitions(table))
    yield markdown_text(wording.gold(table) + f" Labels: {labels}." * bool(labels))
    yield "\n".join(f"- {markdown_text(sentences)}" for sentences in advice)
    yield _table(
        [
            "Segmenter",
            *map(wording.plain_title, metrics),
            f"Time ({wording.SECONDS})",
            "What it is",
        ],
        (
            [
                row.name,
                *(_score(row, metric, rank=True) for metric in metrics),
                row.seconds_text,
                wording.description(row) + f". Unranked: {row.note}" * row.unranked,
            ]
            for row in rows
        ),
    )


def _section(table: Table, plots: Sequence[Plot]) -> Iterator[str]:
    metric, *others = table.headline_metrics
    yield f"### {markdown_text(table.title)}"
    yield markdown_text(wording.gold(table))
    yield f"<details><summary>All {len(table.rows)} rows, plots and sources</summary>"
    yield _table(
        ["Rank", "Segmenter", *(m.title for m in (metric, *others)), wording.SECONDS, "Note"],
        (
            [
                row.rank_text(metric),
                row.name,
                _score(row, metric),
                *map(row.value_text, others),
                row.seconds_text,
                row.note if row.unranked or not row.result else "",
            ]
            for row in table.rows
        ),
    )
    for field, sizes, lines in table.breakdowns:
        yield f"#### {markdown_text(f'{metric.title} by {field}')}"
        yield _table(
            ["Segmenter", *(f"{name} ({size})" for name, size in sizes.items())],
            ([rows[0].name, *(_score(row, metric) for row in rows)] for rows in lines),
        )
    for plot in plots:
        yield from _figure(plot)
    yield _facts(wording.card(table))
    yield "</details>"


def _score(row: Row, metric: Metric, *, rank: bool = False) -> str:
    if row.value(metric) is None:
        return wording.why_missing(row, metric)
    place = f", rank {row.rank_text(metric)}" if rank and row.rank(metric) else ""
    return f"{row.value_text(metric)} {row.interval_text(metric)}".strip() + place


def _facts(facts: Mapping[str, str]) -> str:
    return "\n".join(f"- **{markdown_text(k)}:** {markdown_text(v)}" for k, v in facts.items())


def _figure(plot: Plot) -> list[str]:
    return [f"![{plot.title}]({plot.path})", markdown_text(plot.caption)]


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Without padding, so that one long name does not change every line."""
    lines = (headers, ["---"] * len(headers), *rows)
    return "\n".join(f"| {' | '.join(map(markdown_text, line))} |" for line in lines)

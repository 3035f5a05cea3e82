from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtseg_bench.cli import flags
from rtseg_bench.datasets.benchmark import DEFAULT_SUITE, expand_suites
from rtseg_bench.plugins.registry import installed


def command(
    sources: Annotated[
        list[str],
        Argument(
            metavar="RESULTS...", help="Result folders or files, published or published:NAME."
        ),
    ],
    out: Annotated[Path, Option("--out", metavar="FOLDER", help="Where the board is written.")],
    metric: Annotated[
        str, Option("--metric", metavar="NAME", help="What to rank by.")
    ] = "boundary_f1",
    by: flags.By = [],
    viewer: Annotated[
        bool | None,
        Option(
            "--viewer/--no-viewer",
            show_default=False,
            help="viewer.html holds the traces' text: leave it out of a board that you publish."
            " By default it covers the benchmarks that need no further download; --viewer, all.",
        ),
    ] = None,
) -> None:
    """Build a leaderboard: Markdown, HTML, CSV and LaTeX tables, plots and a trace viewer."""
    from rtseg_bench.cli.output import check_fields, progress, say
    from rtseg_bench.evaluation.board_entries import GoldCache, load_entries
    from rtseg_bench.evaluation.exposure import was_met_in
    from rtseg_bench.metrics.catalogue import metric_named
    from rtseg_bench.report.board.files import PAGE, VIEWER, board_files
    from rtseg_bench.report.board.folder import write_board
    from rtseg_bench.report.board.model import make_board

    ranked_by, gold_cache = metric_named(metric), GoldCache()
    with progress() as update:
        entries = list(load_entries(sources, gold_cache, update))
    check_fields(by, (trace.meta for entry in entries for trace in entry.result.traces))
    board = make_board(entries, ranked_by, by)
    if viewer is not False:
        in_package = expand_suites([DEFAULT_SUITE])
        for entry in entries:
            if viewer or entry.result.benchmark.source in in_package:
                gold_cache.fetch(entry.result)
    hidden = [spec.name for spec in installed().benchmarks.specs() if spec.hide_text]
    shown = {
        signature: gold
        for signature, gold in gold_cache.by_signature.items()
        if viewer or (viewer is None and not was_met_in(gold, hidden))
    }
    files = board_files(board, shown)
    write_board(out, files)

    say(f"Wrote the board: open {out / PAGE}")
    if VIEWER in files:
        say(f"{out / VIEWER} holds the traces' text and gold. To publish, build with --no-viewer.")
    absent = [t.title for t in board.tables if t.checked_results and t.signature not in shown]
    if viewer is None and absent:
        say(f"--viewer would fetch the gold to show the traces of {', '.join(absent)}.")

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rtseg_bench.cli import flags
from rtseg_bench.cli.boundary_examples import Quote, show_boundaries
from rtseg_bench.core.files import write_atomically

_SIDE = "A baseline file, or a result file or folder."


def command(
    baseline: Annotated[str, Argument(help=_SIDE)],
    current: Annotated[str, Argument(help=_SIDE)],
    tolerances: Annotated[
        list[str],
        Option(
            "--tolerance",
            metavar="[METRIC=]AMOUNT",
            show_default=False,
            help="How far metrics may worsen. By default a little for segmenters with a neural"
            " model, and not at all for others. Repeats.",
        ),
    ] = [],
    two_sided: Annotated[bool, Option("--two-sided", help="Fail on improvements too.")] = False,
    update: Annotated[
        bool, Option("--update", help="Write CURRENT to the file BASELINE, and check nothing.")
    ] = False,
    junit: Annotated[
        Path | None, Option("--junit", metavar="FILE", help="Write JUnit XML.")
    ] = None,
    markdown: Annotated[
        Path | None, Option("--markdown", metavar="FILE", help="Write a Markdown summary.")
    ] = None,
    quote: Quote = None,
    as_json: flags.Json = False,
) -> None:
    """Fail if results are worse than a baseline."""
    from rtseg_bench.cli.output import say, show, show_json
    from rtseg_bench.report.gate import as_junit, as_markdown, as_text
    from rtseg_bench.results.gate.baseline import load_entries, write_baseline
    from rtseg_bench.results.gate.judge import exit_code, judge
    from rtseg_bench.results.gate.matching import match
    from rtseg_bench.results.gate.tolerances import parse_tolerances
    from rtseg_bench.results.store import NoResultsError

    allowed = parse_tolerances(tolerances)
    if update:
        write_baseline(Path(baseline), load_entries(current))
        say(f"Wrote {baseline}")
        return
    expected = load_entries(baseline)
    try:
        actual = load_entries(current)
    except NoResultsError:
        actual = []
    matches = match(expected, actual)
    by_result = judge(expected, matches, allowed, two_sided=two_sided)
    findings = [finding for own in by_result for finding in own]
    if junit:
        write_atomically(junit, as_junit(findings))
    if markdown:
        write_atomically(markdown, as_markdown(findings))
    if as_json:
        show_json([asdict(finding) for finding in findings])
    else:
        show(as_text(findings))
        failures = (
            (f"{own[0].segmenter} on {own[0].benchmark}", result, before.starts, after.starts)
            for before, after, own in zip(expected, matches, by_result, strict=True)
            if after and exit_code(own) == 1 and (result := after.result or before.result)
        )
        show_boundaries(failures, quote)
    raise typer.Exit(exit_code(findings))

from typing import Annotated

import typer

from rtseg_bench.cli import flags
from rtseg_bench.running.conformance import verify_runner


def command(
    segmenter: Annotated[str, typer.Argument(help="As for `run --segmenter`.")],
    model: flags.Model = None,
    settings: flags.Settings = [],
    boundaries: flags.Boundaries = None,
    as_json: flags.Json = False,
) -> None:
    """Check that a segmenter behaves as the harness and its users expect."""
    from rtseg_bench.cli.output import show, show_json
    from rtseg_bench.report.plain_text import printable

    with flags.on_workers(flags.make_runners([segmenter], settings, model, True, boundaries)) as [
        runner
    ]:
        faults = verify_runner(runner)
    if as_json:
        show_json(faults)
    else:
        lines = [f"FAILED {c}: {fault}" if fault else f"ok     {c}" for c, fault in faults.items()]
        show("\n".join(map(printable, lines)))
    raise typer.Exit(int(any(faults.values())))

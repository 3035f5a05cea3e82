from typing import Annotated

from typer import Option

from rtseg_bench.plugins.cache import OutputCache


def command(
    clear: Annotated[bool, Option("--clear", help="Delete the cached model outputs.")] = False,
) -> None:
    """Show or clear the cache of model outputs."""
    from rtseg_bench.cli.output import show

    cache = OutputCache.on_disk()
    if clear:
        cache.clear()
    size = cache.path.stat().st_size if cache.path and cache.path.exists() else 0
    show(f"{cache.path}: {size / 2**20:.1f} of {cache.cap_bytes / 2**20:.0f} MB")

"""Self-contained HTML pages from the templates."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from rtseg_bench.report.plain_text import printable


def render_page(template: str, **values: object) -> str:
    """Every value is escaped, and control characters are spelt out."""
    environment = Environment(
        loader=PackageLoader("rtseg_bench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(values)

"""Base units as a model reads them."""

from rtseg_segmenters.units import BaseUnit, base_units


def unit_texts(text: str, unit: BaseUnit) -> dict[tuple[int, int], str]:
    """Each unit's span and its text, without the white space around it. Blank text has none."""
    return {
        (start, end): stripped
        for start, end in base_units(text, unit)
        if (stripped := text[start:end].strip())
    }

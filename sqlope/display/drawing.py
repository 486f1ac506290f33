"""Layers of Vega-Lite as inline SVG, drawn once for a page and once for a phone."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlope.display.data import json_value

Spec = dict[str, Any]
WIDE, NARROW = 800, 340

INK, MUTED, FAINT, RULE = "#1c2430", "#5b6675", "#b8c0cb", "#e3e7ec"
BLUE, GREEN, RED = "#2563a8", "#17784a", "#b9372c"
_GUIDE = {
    "labelFontSize": 12,
    "titleFontSize": 12,
    "labelColor": MUTED,
    "titleColor": MUTED,
    "titleFontWeight": "normal",
}
_CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "background": None,
    "view": {"stroke": None},
    "mark": {"color": BLUE, "aria": False},
    "text": {"color": INK, "fontSize": 12},
    "axis": {**_GUIDE, "gridColor": RULE, "domainColor": FAINT, "tickColor": FAINT},
    "axisQuantitative": {"tickCount": 5, "labelSeparation": 8},
    "legend": {**_GUIDE, "orient": "top", "labelColor": INK, "labelLimit": 0},
    "range": {"category": [BLUE, "#d9730d", GREEN, "#b04a8f", "#3aa6c9", "#8a6d1f", RED, MUTED]},
}


@dataclass(frozen=True)
class Figure:
    """What the template macro `figure` takes. Small ones sit side by side, with no `wide`."""

    description: str  # Read out in place of the picture.
    narrow: str
    wide: str | None
    note: str


def layer(mark: str, rows: Any, encoding: Spec, **style: Any) -> Spec:
    """Marks of one kind, for a frame or a list of records."""
    values = json_value(rows)
    return {"mark": {"type": mark, **style}, "data": {"values": values}, "encoding": encoding}


def figure(chart: Callable[[int], Spec], description: str, small: bool, *notes: str) -> Figure:
    """Draw `chart`, which gives the `layer` and `height` for a width."""
    import vl_convert  # Late, since printing a result draws nothing.
    from markupsafe import Markup

    def draw(width: int) -> str:
        fitted = {"width": width, "autosize": {"type": "fit-x", "contains": "padding"}}
        spec = json.dumps(chart(width) | fitted | {"config": _CONFIG})
        return Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))

    note = " ".join(filter(None, notes))
    return Figure(description, draw(NARROW), None if small else draw(WIDE), note)

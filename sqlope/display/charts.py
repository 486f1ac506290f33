"""The kinds of chart in reports. Each gives None where there is nothing to draw."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl
from rich.cells import cell_len

from sqlope.display import words
from sqlope.display.drawing import (
    BLUE,
    FAINT,
    GREEN,
    INK,
    MUTED,
    RED,
    WIDE,
    Figure,
    Spec,
    figure,
    layer,
)
from sqlope.display.grid import widths

ROW_LIMIT, BIN_LIMIT, BAR_LIMIT, SERIES_LIMIT, POINT_LIMIT, MAP_LIMIT = 40, 50, 120, 8, 800, 10
_TONES = {"good": GREEN, "bad": RED, "unsure": "#9a6700", "neutral": BLUE, "muted": MUTED}
_COLOUR = {"field": "colour", "scale": None}
_DASHED = {"strokeDash": [4, 3], "color": MUTED}
# Lines differ by dash as well as by colour, for print and for colour-blind readers.
_DASHES = [[1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [4, 4], [12, 3], [2, 5], [6, 2, 2, 2, 2, 2]]


def _span(values: Iterable[float | None]) -> list[float]:
    """The values' range with a margin, even when they differ only by rounding."""
    known = [value for value in values if value is not None and math.isfinite(value)] or [0]
    low, high = min(known), max(known)
    margin = max(high / 25 - low / 25, abs(high) / 1000) or 1
    return [low - margin, high + margin]


def _axis(field: str, title: str | None, domain: Sequence[float], **ticks: Any) -> Spec:
    form = ",~r" if 1e-4 < max(map(abs, domain)) < 1e7 else "~e"
    return {
        "field": field,
        "type": "quantitative",
        "title": title,
        "scale": {"domain": domain, "nice": False, "zero": False},
        "axis": {"format": form, **ticks},
    }


def intervals(
    frame: pl.DataFrame,
    description: str,
    *,
    name: str,
    value: str,
    title: str | None = None,
    reference: float | None = None,
    small: bool = False,
) -> Figure | None:
    """A named dot a row, and a dashed line at `reference`.

    These columns may add to it: `lower` and `upper`, an interval, without which the dot is hollow;
    `tone`, its colour; `truth`, a diamond.
    """
    cut = f"The first {ROW_LIMIT} of {frame.height:,} rows." * (frame.height > ROW_LIMIT)
    frame = frame.head(ROW_LIMIT)
    if not frame[value].count():
        return None
    figures = words.aligned(frame[value].to_list(), widths=widths(frame))
    rows = [
        {
            **{key: row.get(key) for key in ("lower", "upper", "truth")},
            "row": index,
            "name": words.label(row[name], 38),
            "value": row[value],
            "figure": figures[index],
            "colour": _TONES[row.get("tone", "neutral")],
            "sure": row.get("lower", 0) is not None,
        }
        for index, row in enumerate(frame.to_dicts())
    ]
    # One wild estimate with no interval must not squeeze the sound ones into a point.
    dots = [row for row in rows if row["value"] is not None]
    sound = [row for row in dots if row["sure"]] or dots
    extent = [row[key] for row in sound for key in ("value", "lower", "upper")]
    extent += [reference, *(row["truth"] for row in rows)]
    low, high = _span(extent)
    wild = [row for row in dots if not 2 * low - high <= row["value"] <= 2 * high - low]
    for row in wild:
        row.update(value=None, figure=f"{row['figure']}†")
    hollow = [row for row in dots if not row["sure"] and row["value"] is not None]
    domain = _span([*extent, *(row["value"] for row in hollow)])
    y = {"field": "row", "type": "ordinal", "axis": None, "scale": {"domain": [*range(len(rows))]}}

    def at(field: str, **more: Any) -> Spec:
        return {"x": _axis(field, title, domain), "y": y, **more}

    marks = [
        layer("rule", [{"at": reference}], {"x": _axis("at", title, domain)}, **_DASHED),
        layer("rule", rows, at("lower", x2={"field": "upper"}, color=_COLOUR), strokeWidth=2.5),
        layer("circle", [r for r in dots if r["sure"]], at("value", color=_COLOUR), size=80),
        layer("point", hollow, at("value", color=_COLOUR), size=55, strokeWidth=1.6),
        layer("point", rows, at("truth"), shape="diamond", size=130, color=INK, strokeWidth=1.4),
    ]
    for mark in marks:
        mark["mark"]["opacity"] = 1

    def chart(width: int) -> Spec:
        """Names stand beside the marks if there is room, else above them."""
        beside = width == WIDE or all(cell_len(row["name"]) <= 10 for row in rows)
        left = {"align": "right", "dx": -10} if beside else {"align": "left", "dy": -14}
        right = {"align": "left", "dx": 10} if beside else {"align": "right", "dy": -14}
        names = {"x": {"value": 0}, "y": y, "text": {"field": "name"}}
        numbers = {"x": {"value": "width"}, "y": y, "text": {"field": "figure"}}
        halo = layer("text", rows, names, stroke="white", strokeWidth=5, strokeJoin="round", **left)
        texts = [
            layer("text", rows, names, **left),
            layer("text", rows, numbers, color=MUTED, **right),
        ]
        height = len(rows) * ((26 if len(rows) <= 20 else 19) if beside else 40)
        return {"layer": [*marks, *[halo] * (not beside), *texts], "height": height}

    warning = "A hollow dot has no interval: do not rely on it." * bool(hollow)
    return figure(chart, description, small, warning, "† Off the scale." * bool(wild), cut)


def lines(
    frame: pl.DataFrame,
    description: str,
    *,
    x: str,
    y: str,
    series: str | None = None,
    lower: str | None = None,
    upper: str | None = None,
    x_title: str | None = None,
    y_title: str | None = None,
    reference: float | None = None,
    log: bool = False,
    small: bool = False,
) -> Figure | None:
    """A line a series over whole numbers or dates, with a band from `lower` to `upper`."""
    distinct = frame[series].unique(maintain_order=True).to_list() if series else [""]
    names = words.labels(distinct[:SERIES_LIMIT], 42)
    named = pl.col(series).replace_strict(names, default=None) if series else pl.lit("")
    frame = frame.select(series=named, x=x, y=y, lower=lower or y, upper=upper or y)
    frame, thinned = _thinned(frame.filter(pl.col("y") > 0) if log else frame, "series")
    if frame.is_empty():
        return None
    across = _days(frame["x"]) if frame["x"].dtype.is_temporal() else _steps(frame["x"], x_title)
    domain = _span([reference, *frame["lower"], *frame["upper"]])

    def up(field: str) -> Spec:
        return _axis(field, y_title, domain) | (_logarithmic(frame["y"]) if log else {})

    def chart(width: int) -> Spec:
        columns = max(1, (width - 60) // (7 * max(map(cell_len, names.values())) + 50))
        legend = {"title": None, "columns": columns, "symbolSize": 400} if series else None
        colour = {"field": "series", "scale": {"domain": [*names.values()]}, "legend": legend}
        dash = colour | {"scale": {"domain": [*names.values()], "range": _DASHES}}
        plain = {"x": across, "y": up("y"), "color": colour | {"legend": None}}
        band, days = plain | {"y": up("lower"), "y2": {"field": "upper"}}, frame["x"].n_unique()
        layers = [
            *[layer("rule", [{"at": reference}], {"y": up("at")}, **_DASHED)] * (not log),
            *[layer("area" if days > 1 else "rule", frame, band, opacity=0.15)] * bool(lower),
            layer("line", frame, plain | {"color": colour, "strokeDash": dash}, strokeWidth=2),
            *[layer("circle", frame, plain, size=30, opacity=1)] * (days <= 12),
        ]
        apart = {"scale": {"color": "independent", "strokeDash": "independent"}}
        return {"layer": layers, "height": 160 if small else 240, "resolve": apart}

    cut = f"The first {SERIES_LIMIT} of {len(distinct):,}." * (len(distinct) > SERIES_LIMIT)
    return figure(chart, description, small, cut, thinned)


def _steps(steps: pl.Series, title: str | None) -> Spec:
    """Over a short range, Vega would put ticks between the whole numbers."""
    span = range(min(steps), max(steps) + 1)
    ticks = {"values": list(span), "tickCount": 8} if len(span) <= 8 else {}
    return _axis("x", title, [span[0], span[-1]], grid=False, format=",d", **ticks)


def _days(dates: pl.Series) -> Spec:
    """Ticks on days that have data; left alone, a short series gets several for one day."""
    days = dates.cast(pl.Date).unique().sort()
    ticks = days.gather_every(math.ceil(len(days) / 6)).dt.epoch("ms").to_list()
    axis = {"title": None, "grid": False, "format": "%b %-d", "values": ticks, "labelSeparation": 8}
    return {"field": "x", "type": "temporal", "scale": {"type": "utc"}, "axis": axis}


def _logarithmic(values: pl.Series) -> Spec:
    """A scale with few, round ticks."""
    decades = range(math.floor(math.log10(min(values))), math.ceil(math.log10(max(values))) + 1)
    steps = (1, 2, 5) if len(decades) <= 3 else (1,)
    ticks = [step * 10.0**power for power in decades for step in steps]
    scale = {"type": "log", "nice": False, "padding": 14}
    return {"scale": scale, "axis": {"format": ",~r", "values": ticks}}


def _thinned(frame: pl.DataFrame, *groups: str) -> tuple[pl.DataFrame, str]:
    """Evenly few points of each group, with its last."""
    frame = frame.drop_nulls(["x", "y", *groups]).sort("x", maintain_order=True)
    if (every := math.ceil(frame.height / POINT_LIMIT)) <= 1:
        return frame, ""
    from_last = pl.int_range(pl.len()).reverse()
    kept = frame.filter((from_last.over(groups) if groups else from_last) % every == 0)
    return kept, f"One point in {every:,} is drawn."


def scatter(
    frame: pl.DataFrame, description: str, *, x_title: str, y_title: str, diagonal: bool = False
) -> Figure | None:
    """A dot for each `x` and `y`. `diagonal` adds the line y = x, as calibration needs."""
    frame, thinned = _thinned(frame.select("x", "y"))
    if frame.is_empty():
        return None
    both = _span([0, *frame["x"], *frame["y"]])
    place = {
        "x": _axis("x", x_title, both if diagonal else _span(frame["x"])),
        "y": _axis("y", words.label(y_title, 38), both if diagonal else _span(frame["y"])),
    }
    line = layer("line", [{"x": end, "y": end} for end in both], place, **_DASHED)
    layers = [*[line] * diagonal, layer("circle", frame, place, size=45, opacity=0.7)]
    return figure(lambda _: {"layer": layers, "height": 240}, description, True, thinned)


def weight_histogram(bins: pl.DataFrame, description: str, note: str) -> Figure | None:
    """`episodes` in half decades from `log10_weight`. The few largest weights matter most, so the
    counts too are on a logarithmic scale.
    """
    if bins.is_empty():
        return None
    edge = pl.col("log10_weight")
    spread = max(2, *bins["log10_weight"]) - min(-2, *bins["log10_weight"])
    width = 0.5 * math.ceil(spread / 0.5 / BIN_LIMIT)
    bins = bins.group_by(start=(edge / width).floor() * width).agg(pl.col("episodes").sum())
    bins = bins.sort("start").with_columns(end=pl.col("start") + width)
    low, high = math.floor(min(-2, *bins["start"])), math.ceil(max(2, *bins["end"]))
    every = math.ceil((high - low) / 6)
    ticks = list(range(math.ceil(low / every) * every, high + 1, every))
    power = "abs(datum.value) < 4 ? format(pow(10, datum.value), ',~r') : '1e' + datum.value"
    counts = _axis("episodes", "Episodes", [1], format=",d", values=[10**n for n in range(12)])
    x = _axis("start", "Final weight", [low, high], grid=False, values=ticks, labelExpr=power)
    return _columns(bins, description, note, x=x, y=counts | {"scale": {"type": "symlog"}})


def ranked_gaps(states: pl.DataFrame, description: str) -> Figure | None:
    """A column for each state's `gap`, in the order given; blue where it is `critical`."""
    states = states.drop_nulls("gap")
    if states.is_empty():
        return None
    every = math.ceil(states.height / BAR_LIMIT)
    bars = states.select("gap", "critical").with_row_index("start").gather_every(every)
    bars = bars.with_columns(
        end=(pl.col("start") + every).clip(upper_bound=states.height),
        colour=pl.when("critical").then(pl.lit(BLUE)).otherwise(pl.lit(FAINT)),
    )
    x = _axis("start", "States, largest gap first", [0, states.height], grid=False, tickMinStep=1)
    y = _axis("gap", "Q-gap", [0, max(bars["gap"]) or 1])
    note = f"One state in {every:,} is drawn." * (every > 1)
    return _columns(bars, description, note, x=x, y=y, color=_COLOUR)


def _columns(bars: pl.DataFrame, description: str, note: str, **encoding: Spec) -> Figure:
    encoding |= {"x2": {"field": "end"}, "y2": {"datum": 0}}
    drawn = layer("rect", bars, encoding, stroke="white", strokeWidth=0.5 * (bars.height < 60))
    return figure(lambda _: {"layer": [drawn], "height": 115}, description, True, note)


def heat_map(effects: pl.DataFrame, policies: Sequence[str], description: str) -> Figure:
    """Cohen's `d` of each `policy` over each `other`. The columns go by the rows' numbers."""
    numbers = {name: n for n, name in enumerate(policies[:MAP_LIMIT], 1)}
    rows = {name: f"{n} {words.label(name, 14)}" for name, n in numbers.items()}
    cells = [
        {
            "row": rows[policy],
            "column": numbers[other],
            "d": d or 0,
            "text": words.MISSING if d is None else f"{d:z.{int(abs(d) < 9.95)}f}",
        }
        for policy, other, d in effects["policy", "other", "d"].rows()
        if policy in rows and other in rows
    ]
    bare = {"title": None, "domain": False, "ticks": False}
    place = {
        "x": {"field": "column", "axis": {"orient": "top", "labelAngle": 0, **bare}},
        "y": {"field": "row", "sort": [*rows.values()], "axis": bare},
    }
    shades = {"range": ["#e8913f", "#f4f5f7", "#6a9fdb"], "interpolate": "rgb", "clamp": True}
    scale = {"domain": [-2, 0, 2], **shades}
    colour = {"field": "d", "type": "quantitative", "scale": scale, "legend": None}
    layers = [
        layer("rect", cells, place | {"color": colour}, stroke="white"),
        layer(
            "text", cells, place | {"text": {"field": "text"}}, fontSize=9 if len(rows) > 7 else 12
        ),
    ]
    cut = f"The first {MAP_LIMIT} of {len(policies):,} policies." * (len(policies) > MAP_LIMIT)
    return figure(lambda _: {"layer": layers, "height": 30 * len(rows)}, description, True, cut)

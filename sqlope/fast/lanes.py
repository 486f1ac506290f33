"""The stages of DuckDB's fast path, whose files in `sql/fast` hold a line for each lane."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

from sqlope.query import Query, literal, text_of

_LANE = re.compile(r"\$lane\b")
REPEATED_STEP = (
    "sqlope: A step stands more than once in its episode. Remove the copies, which ope.check"
    " counts and ope.offenders lists."
)


@dataclass(frozen=True)
class Route:
    """Some of the episodes: a condition on their lengths, and one of several parts by hash."""

    name: str
    lengths: str
    part: int = 0
    parts: int = 1

    def pieces(self, also: str = "true") -> dict[str, str]:
        in_part = f"hash(episode) % {self.parts} = {self.part}" if self.parts > 1 else "true"
        return {"on_route": f"{self.lengths} and {also}", "in_part": in_part}

    def stage(self, what: str) -> str:
        return f"ope_{self.name}_{self.part + 1}_{what}"


@dataclass(frozen=True)
class Lanes:
    """Defines stages on a query. The texts below are SQL in which `$lane` is a lane's number."""

    query: Query
    count: int
    chance: str = "chance_$lane"
    log_chance: str = "log_chance_$lane"
    modelled: bool = False

    def define(self, stage: str, file: str | None = None, **pieces: str) -> str:
        pieces |= {"chance": self.chance, "log_chance": self.log_chance}
        text = Template(text_of(file or stage)).safe_substitute(pieces, lanes=self.count)
        lines = (
            _LANE.sub(str(lane), line)
            for line in text.split("\n")
            if self.modelled or not line.endswith("-- modelled")
            for lane in (range(1, self.count + 1) if _LANE.search(line) else [0])
        )
        self.query.stages[stage] = self.query.filled("\n".join(lines))
        return stage

    def routes(self) -> str:
        """Hashing each episode's unit is quicker than listing the units and joining them back."""
        self._borrow("ope_episode_buckets", "ope_buckets", "ope_units", "ope_episodes")
        return "ope_routes"

    def streamed(self, route: Route, longest: int) -> str:
        """Define the lanes' sums by a sorted stream, for episodes of up to this length."""
        ratios = self._on(route, "ratios", steps=self._on(route, "steps", **route.pieces()))
        stage = self._on(route, "stream", sorted=self._sorted(route, ratios))
        for reach in (2**n for n in range((longest - 1).bit_length())):
            name = route.stage(f"by_{2 * reach}")
            stage = self.define(name, "ope_lane_doubling", products=stage, reach=str(reach))
        return self._summed(route, self._on(route, "stream_end", products=stage))

    def stepped(self, route: Route, way: str) -> str:
        """Define them by the `walk` or the `window`."""
        counted, uncounted = (
            self.define(route.stage(name), "ope_lane_steps", **route.pieces(condition))
            for name, condition in {
                "counted": "first_step is not null",
                "uncounted": "first_step is null",
            }.items()
        )
        placed = self._on(route, "placed", counted=counted, sorted=self._sorted(route, uncounted))
        return self._summed(route, self._on(route, way, steps=placed, **route.pieces()))

    def cells(self, stage: str, sums: str) -> str:
        """Define `ope_cells` from the lanes' sums. Only those of last steps need pooling again."""
        ended, running = (
            self.define(f"{stage}_{name}", "ope_lane_terms", sums=sums, ends=ends)
            for name, ends in {"ended": "true", "running": "false"}.items()
        )
        pooled = self._borrow(f"{stage}_pooled", "ope_cells", "ope_terms", ended)
        return self.stack(stage, [pooled, running])

    def stack(self, stage: str, stages: Sequence[str]) -> str:
        stacked = "\nunion all by name\n".join(f"from {name}" for name in stages)
        self.query.define(stage, stacked, stages)
        return stage

    def _borrow(self, stage: str, file: str, its_rows: str, rows: str) -> str:
        """Define a stage by a file of the definition, on other rows."""
        self.query.stages[stage] = self.query.filled(text_of(file).replace(its_rows, rows))
        return stage

    def _summed(self, route: Route, products: str) -> str:
        return self._on(route, "sums", products=products)

    def _sorted(self, route: Route, rows: str) -> str:
        return self._on(route, "sorted", rows=rows, repeated_step=literal(REPEATED_STEP))

    def _on(self, route: Route, file: str, **pieces: str) -> str:
        return self.define(route.stage(file), f"ope_lane_{file}", **pieces)


def logarithm(chance: str) -> str:
    """SQL for ln of a chance that may be 0, at which DuckDB 1.5 would fail."""
    return f"if({chance} > 0, ln({chance}), -1e200)"

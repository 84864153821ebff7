"""Shapes as users write them. The Snakefile checks config with this module, so it must not import NumPy."""

import math
import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from signfit.data.names import as_text, name_key
from signfit.errors import InputError, did_you_mean, near_match

_DIRECTIONS = {"increasing": 1, "+": 1, "1": 1, "+1": 1, "decreasing": -1, "-": -1, "-1": -1, "free": 0, "0": 0}
_CURVATURES = ("convex", "concave", "linear")
_KEYS = ("peak", "valley", "order")
_ADVICE = (
    "Write increasing, decreasing, convex, concave, linear, a pair such as 'increasing concave', "
    "{peak: 7}, {valley: 7} or {order: [low, middle, high]}."
)


@dataclass(frozen=True)
class Shape:
    """What is known of one column's curve. The default knows nothing."""

    direction: int = 0
    curvature: str | None = None
    peak: float | None = None
    valley: float | None = None
    order: tuple[str, ...] = ()
    """Levels from the lowest score to the highest."""

    @property
    def is_free(self) -> bool:
        return self == Shape()

    @property
    def turn(self) -> float | None:
        """Where the curve changes its direction."""
        return self.valley if self.peak is None else self.peak

    @property
    def is_directed(self) -> bool:
        """Whether the shape changes when the score changes its sign."""
        return self not in (Shape(), Shape(curvature="linear"))

    def direction_from(self, start: float) -> int:
        """The sign of the slope just above `start`, or 0 if it is free."""
        if self.turn is not None:
            return 1 if (start < self.turn) == (self.peak is not None) else -1
        return 1 if self.order else self.direction

    def as_json(self) -> str | dict[str, Any]:
        if self.order:
            return {"order": list(self.order)}
        if self.turn is not None:
            return {"valley" if self.peak is None else "peak": self.turn}
        return str(self)

    def __str__(self) -> str:
        if self.order:
            return " ≤ ".join(self.order)
        if self.turn is not None:
            return f"{'valley' if self.peak is None else 'peak'} at {self.turn:.10g}"
        words = ({1: "increasing", -1: "decreasing"}.get(self.direction), self.curvature)
        return " ".join(filter(None, words)) or "free"


def _from_words(given: object) -> Shape:
    text = re.sub("[−–]", "-", name_key(given))
    words = [word for word in re.split(r"[\s,_]+|(?<=[a-z])[-+](?=[a-z])", text) if word and word != "and"]
    for word in words:
        if word in _KEYS:
            raise InputError(f"{given!r} is not a shape. {_ADVICE}")
        if word not in _DIRECTIONS and word not in _CURVATURES:
            hint = near_match(word, ("increasing", "decreasing", "free", *_CURVATURES))
            raise InputError(f"{given!r} is not a shape.{hint or ' ' + _ADVICE}")
    directions = [_DIRECTIONS[word] for word in words if word in _DIRECTIONS]
    curvatures = [word for word in words if word in _CURVATURES]
    if not words or len(directions) > 1 or len(curvatures) > 1:
        raise InputError(f"{given!r} is not a shape. {_ADVICE}")
    return Shape(sum(directions), curvatures[0] if curvatures else None)


def _turning_point(key: str, given: Any) -> float:
    try:
        number = math.nan if isinstance(given, bool) else float(given)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"the {key} must be a number in the column's units, not {given!r}.")
    return number


def _order(given: Any) -> tuple[str, ...]:
    if isinstance(given, str | Set | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"the order must be a list of levels, from the lowest score to the highest, not {given!r}.")
    levels = tuple("" if level is None else as_text(level) for level in given)
    if len(levels) < 2 or "" in levels:
        raise InputError("an order needs at least two levels, and none may be empty.")
    if len(set(levels)) < len(levels):
        raise InputError(f"the order lists {max(levels, key=levels.count)!r} twice.")
    return levels


def _from_mapping(given: Mapping[Any, Any]) -> Shape:
    if len(given) != 1:
        raise InputError(f"{dict(given)!r} is not a shape: it takes exactly one of peak, valley and order.")
    ((key, value),) = given.items()
    match name_key(key):
        case "order":
            return Shape(order=_order(value))
        case "peak":
            return Shape(peak=_turning_point("peak", value))
        case "valley":
            return Shape(valley=_turning_point("valley", value))
    raise InputError(f"{key!r} is not a kind of shape.{did_you_mean(key, _KEYS)}")


def parse_shape(given: object, place: str = "") -> Shape:
    """Raises `InputError`, whose message begins with `place`."""
    try:
        if isinstance(given, Shape):
            return given
        if isinstance(given, Mapping):
            return _from_mapping(given)
        if isinstance(given, str | Real) and not isinstance(given, bool):
            return _from_words(given)
        quotes = ' In YAML, put "+" and "-" in quotes.' if given is None or isinstance(given, list) else ""
        raise InputError(f"{given!r} is not a shape. {_ADVICE}{quotes}")
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


_Written = str | Literal[1, -1, 0] | dict[Literal["peak", "valley"], float] | dict[Literal["order"], list[Any]]
ShapeSetting = Annotated[str | dict[str, Any], BeforeValidator(lambda given: parse_shape(given).as_json(), _Written)]
"""A shape in config or in a saved model, checked and in its plain spelling."""

"""A function's arguments as controls."""

import dataclasses
import enum
import inspect
import math
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import sympy

from rpgrules.common.exact import is_number
from rpgrules.common.outcomes import same
from rpgrules.common.text import as_label
from rpgrules.common.tracebacks import warn
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import adopted

_UNSET = object()
_MOST_NEIGHBOURS = 24  # a notch each way for a dozen controls
Position = int | float | str
"""Where a control stands: a number, a tick, some text, or the label of an option."""
Positions = dict[str, Position]
"""Where each control stands, by its key."""


@dataclasses.dataclass
class Control:
    """One setting of an explorer. A program moves it by setting `value`."""

    kind: str
    """One of "slider", "selector", "checkbox", "text" or "number"."""
    label: str
    position: Position
    places: Sequence[Position] = ()
    """Where it can stand, unless it is a box that is typed in."""
    settings: Mapping[Position, object] = dataclasses.field(default_factory=dict)
    """What the function gets for each option of a selector."""
    on_move: Callable[[], None] = dataclasses.field(default=lambda: None, repr=False)

    @property
    def options(self) -> list[str]:
        """What a selector lists."""
        return list(map(str, self.settings))

    @property
    def value(self) -> Position:
        """Where it stands. For a selector that is an index, but it can be set by label too."""
        return self.places.index(self.position) if self.settings else self.position

    @value.setter
    def value(self, value: object) -> None:
        position = self.find(value)
        if position is None:
            raise ValueError(f"{self.label} cannot be set to {value!r}. It takes {self._takes()}")
        self.position = position
        self.on_move()

    def _takes(self) -> str:
        if self.kind == "selector":
            return f"one of these, or its index: {', '.join(self.options)}"
        if self.kind == "slider":
            return f"the numbers in {self.places}"
        return {"checkbox": "True or False", "text": "text", "number": "a number"}[self.kind]

    def find(self, value: Any) -> Position | None:
        """The position for a value, or for an option's index. None if the control has no such."""
        if isinstance(value, str):
            return value if self.kind == "text" or value in self.settings else None
        if not (isinstance(value, bool) or is_number(value)) or not abs(value) < math.inf:
            return None
        if self.kind == "number":
            return float(value)
        values = range(len(self.places)) if self.settings else self.places
        return self.places[values.index(value)] if value in values else None

    def setting(self, position: Position) -> object:
        """What the function gets."""
        return self.settings.get(position, position)

    def text(self, position: Position) -> str:
        """A position in words, on one line."""
        if self.kind == "checkbox":
            return "yes" if position else "no"
        return "; ".join(filter(str.strip, str(position).splitlines()))

    def described(self) -> dict[str, object]:
        """What the script needs to draw it."""
        about: dict[str, object] = {"kind": self.kind, "label": self.label}
        if self.kind == "slider" and isinstance(self.places, range):
            return about | {"min": self.places[0], "max": self.places[-1], "step": self.places.step}
        return about | {"options": self.options}


def _label(option: object) -> str:
    if isinstance(option, enum.Enum):
        return option.name
    roll = adopted(option)
    return roll._label() if isinstance(roll, Odds) else str(getattr(option, "__name__", option))


def _is_among(value: object, others: Iterable[object]) -> bool:
    return any(same(value, other) for other in others)


def _selector(name: str, label: str, spec: Iterable[object], start: object) -> Control:
    pairs = list(spec.items()) if isinstance(spec, Mapping) else [(item, item) for item in spec]
    if not pairs:
        raise ValueError(f"{name} must offer at least one value")
    options: dict[Position, object] = {}
    for number, (option, setting) in enumerate(pairs, 1):
        text = _label(option)
        options[f"{text} ({number})" if text in options else text] = setting
    index = next((i for i, pair in enumerate(pairs) if _is_among(start, pair)), 0)
    return Control("selector", label, list(options)[index], list(options), options)


def _control(name: str, label: str, spec: object, start: object) -> Control | None:
    """The control that `spec` asks for, or None for a fixed value."""
    if isinstance(spec, bool):
        return Control("checkbox", label, start if isinstance(start, bool) else spec, [False, True])
    if isinstance(spec, str):
        return Control("text", label, start if isinstance(start, str) else spec)
    if isinstance(adopted(spec), Odds) or not isinstance(spec, Iterable):
        return None
    if isinstance(spec, range) and spec:
        value = start if isinstance(start, int) and start in spec else spec[(len(spec) - 1) // 2]
        return Control("slider", label, int(value), spec if spec.step > 0 else spec[::-1])
    return _selector(name, label, spec, start)


def _field_control(field: dataclasses.Field[Any], label: str, value: object) -> Control | None:
    """The control for one field of a dataclass: from its "options", or else from its value."""
    spec = field.metadata.get("options")
    if isinstance(spec, range) and isinstance(value, int) and value not in spec:
        spec = range(min(spec[0], value), max(spec[-1], value) + 1)
    elif isinstance(spec, list | tuple) and not _is_among(value, spec):
        spec = [value, *spec]
    elif spec is None and isinstance(value, enum.Enum):
        spec = list(type(value))
    elif spec is None and isinstance(value, Fraction | sympy.Rational):
        top, bottom = value.numerator, value.denominator
        tops = range(max(top - 20, 0) if top >= 0 else top - 20, top + 21)
        spec = [Fraction(n, bottom) for n in tops if n <= bottom or not 0 <= top < bottom]
    if spec is not None or isinstance(value, bool | str):
        return _control(field.name, label, value if spec is None else spec, value)
    if isinstance(value, int) and field.type not in (float, "float"):
        reach = max(2 * abs(value), 5)
        return _control(field.name, label, range(0 if value >= 0 else -reach, reach + 1), value)
    if isinstance(value, int | float):
        return Control("number", label, float(value))
    return None


def _doubt_bare_settings(rules: type) -> None:
    """Warn of a setting with no type, which Python does not count as a field."""
    for name, value in vars(rules).items():
        is_setting = is_number(value) or isinstance(value, str)
        if is_setting and name[0] != "_" and name not in inspect.get_annotations(rules):
            warn(
                f"{name} in {rules.__name__} has no type, so it gets no control. Write "
                f"{name}: {type(value).__name__} = {value!r}"
            )


class Panel:
    """All the controls of an explorer. A dataclass gets one per field, keyed "argument.field"."""

    def __init__(
        self,
        function: Callable[..., object],
        specs: Mapping[str, object],
        initial: Mapping[str, object],
        labels: Mapping[str, str],
    ) -> None:
        signature = inspect.signature(function)
        try:
            signature.bind(**specs)
        except TypeError as error:
            raise TypeError(f"The controls do not fit the function: {error}") from None
        self.controls: dict[str, Control] = {}
        self._given: dict[str, Any] = dict(specs)
        for name, spec in specs.items():
            if dataclasses.is_dataclass(spec) and not isinstance(spec, Odds):
                self._add_fields(name, spec() if isinstance(spec, type) else spec, initial, labels)
                continue
            has_default = name in signature.parameters and not isinstance(spec, bool | str)
            start = initial.get(name, signature.parameters[name].default if has_default else _UNSET)
            control = _control(name, labels.get(name, as_label(name)), spec, start)
            if control:
                self.controls[name] = control
        for name in labels:
            self.key(name)
        for name, value in initial.items():
            control = self.controls[self.key(name)]
            at = control.position
            if not _is_among(value, [control.setting(at), control.text(at)]):
                raise ValueError(f"The initial {name}, {value!r}, is not among its options")

    def _add_fields(
        self, name: str, rules: Any, initial: Mapping[str, object], labels: Mapping[str, str]
    ) -> None:
        self._given[name] = rules
        _doubt_bare_settings(type(rules))
        for field in dataclasses.fields(rules):
            label = labels.get(field.name) or field.metadata.get("label", as_label(field.name))
            value = initial.get(field.name, getattr(rules, field.name))
            control = _field_control(field, label, value) if field.init else None
            if control:
                self.controls[f"{name}.{field.name}"] = control

    def key(self, name: str) -> str:
        """The key of the control for an argument or a field."""
        keys = {key.rpartition(".")[2]: key for key in self.controls}
        if name not in keys and name not in self.controls:
            raise ValueError(f"{name!r} is not a control. The controls are: {', '.join(keys)}")
        return name if name in self.controls else keys[name]

    def positions(self) -> Positions:
        return {key: control.position for key, control in self.controls.items()}

    def describe(self, positions: Positions, keys: Container[str] | None = None) -> str:
        """Where the controls stand, or those with these `keys`, in words."""
        return "; ".join(
            f"{control.label}: {control.text(positions[key])}"
            for key, control in self.controls.items()
            if keys is None or key in keys
        )

    def neighbours(self, positions: Positions, first: str | None) -> list[Positions]:
        """The settings with one control moved a notch: `first` both ways, then up before down."""
        moves = [(first, by) for by in (1, -1, 2) if first in self.controls]
        moves += [(key, by) for by in (1, -1) for key in self.controls if key != first]
        found = []
        for key, by in moves:
            places = self.controls[key].places
            if places and 0 <= places.index(positions[key]) + by < len(places):
                found.append(positions | {key: places[places.index(positions[key]) + by]})
        return found[:_MOST_NEIGHBOURS]

    def arguments(self, positions: Positions) -> dict[str, object]:
        """The function's arguments with the controls standing at `positions`."""
        arguments = dict(self._given)
        changes: dict[str, dict[str, object]] = {}
        for key, position in positions.items():
            owner, _, name = key.rpartition(".")
            target = changes.setdefault(owner, {}) if owner else arguments
            target[name] = self.controls[key].setting(position)
        for owner, fields in changes.items():
            arguments[owner] = dataclasses.replace(arguments[owner], **fields)
        return arguments

"""Widgets for a function's settings."""

import dataclasses
import enum
import inspect
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import ipywidgets
import sympy

from rpgrules.odds.base import Odds
from rpgrules.views.data import words

_UNSET: Any = object()
Positions = tuple[tuple[str, Any], ...]
"""Where each widget stands, by its key."""


@dataclasses.dataclass
class Control:
    """A widget, and the setting that it stands for."""

    label: str
    widget: Any
    options: list[Any] | None = None
    """The values behind a selector, whose own value is then an index."""

    def __post_init__(self) -> None:
        self.start = self.widget.value

    def setting(self, position: Any) -> Any:
        return position if self.options is None else self.options[position]

    def text(self, position: Any) -> str:
        return str(position if self.options is None else self.widget.options[position][0])

    def extremes(self) -> list[Any]:
        """The widget's lowest and highest values."""
        if self.options is not None:
            return [0, len(self.options) - 1]
        if isinstance(self.widget, ipywidgets.IntSlider):
            return [self.widget.min, self.widget.max]
        return [False, True] if isinstance(self.start, bool) else [self.start, self.start]


def _text(option: Any) -> str:
    if isinstance(option, enum.Enum):
        return option.name
    return option._label() if isinstance(option, Odds) else str(getattr(option, "__name__", option))


def _control(name: str, label: str, spec: Any, start: Any) -> Control | None:
    """The control that `spec` asks for, or None for a fixed value."""
    common = {"description": label, "tooltip": label, "style": {"description_width": "initial"}}
    value: Any
    if isinstance(spec, bool):
        value = start if isinstance(start, bool) else spec
        return Control(label, ipywidgets.Checkbox(value, indent=False, **common))
    if isinstance(spec, str):
        value = start if isinstance(start, str) else spec
        return Control(label, ipywidgets.Text(value, continuous_update=False, **common))
    if isinstance(spec, Odds) or not isinstance(spec, Iterable):
        return None
    if isinstance(spec, range) and spec:
        low, high = sorted((spec[0], spec[-1]))
        value = start if isinstance(start, int) and start in spec else spec[(len(spec) - 1) // 2]
        slider = ipywidgets.IntSlider(value, min=low, max=high, step=abs(spec.step), **common)
        return Control(label, slider)
    pairs = list(spec.items()) if isinstance(spec, Mapping) else [(item, item) for item in spec]
    if not pairs:
        raise ValueError(f"{name} must offer at least one value")
    index = next((i for i, pair in enumerate(pairs) if start in pair), 0)
    options = [(_text(text), i) for i, (text, _) in enumerate(pairs)]
    selector = ipywidgets.Dropdown(options=options, value=index, **common)
    return Control(label, selector, [value for _, value in pairs])


def _field_control(field: dataclasses.Field[Any], label: str, value: Any) -> Control | None:
    """The control for one field of a dataclass: from its "options", or else from its value."""
    spec = field.metadata.get("options")
    if isinstance(spec, range) and isinstance(value, int) and value not in spec:
        spec = range(min(spec[0], value), max(spec[-1], value) + 1)
    elif isinstance(spec, list | tuple) and value not in spec:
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
        style = {"description_width": "initial"}
        return Control(
            label, ipywidgets.FloatText(value, step=0.05, description=label, style=style)
        )
    return None


class Panel:
    """All the controls of an explorer. A dataclass gets one per field, keyed "argument.field"."""

    def __init__(
        self,
        function: Callable[..., Any],
        specs: Mapping[str, Any],
        initial: Mapping[str, Any],
        labels: Mapping[str, str],
    ) -> None:
        signature = inspect.signature(function)
        try:
            signature.bind(**specs)
        except TypeError as error:
            raise TypeError(f"The controls do not fit the function: {error}") from None
        self.controls: dict[str, Control] = {}
        self._fixed: dict[str, Any] = {}
        for name, spec in specs.items():
            if dataclasses.is_dataclass(spec) and not isinstance(spec, Odds):
                self._fixed[name] = rules = spec() if isinstance(spec, type) else spec
                for field in filter(lambda field: field.init, dataclasses.fields(rules)):
                    label = labels.get(field.name) or field.metadata.get("label", words(field.name))
                    value = initial.get(field.name, getattr(rules, field.name))
                    if control := _field_control(field, label, value):
                        self.controls[f"{name}.{field.name}"] = control
                continue
            has_default = name in signature.parameters and not isinstance(spec, bool | str)
            start = initial.get(name, signature.parameters[name].default if has_default else _UNSET)
            if control := _control(name, labels.get(name, words(name)), spec, start):
                self.controls[name] = control
            else:
                self._fixed[name] = spec
        names = {key.rpartition(".")[2]: control for key, control in self.controls.items()}
        for name in {*initial, *labels} - set(names):
            raise ValueError(f"{name!r} is not a control. The controls are: {', '.join(names)}")
        for name, value in initial.items():
            control = names[name]
            if value not in (control.setting(control.start), control.text(control.start)):
                raise ValueError(f"The initial {name}, {value!r}, is not among its options")

    def positions(self) -> Positions:
        return tuple((key, control.widget.value) for key, control in self.controls.items())

    def describe(self, positions: Positions) -> str:
        each = ((self.controls[key], position) for key, position in positions)
        return "; ".join(f"{control.label}: {control.text(at)}" for control, at in each)

    def compare(self, settings: list[Positions]) -> dict[str, Positions]:
        """The distinct settings, each labelled by what sets it apart."""
        shared = set(settings[0]).intersection(*settings)
        return {self.describe(tuple(p for p in each if p not in shared)): each for each in settings}

    def arguments(self, positions: Positions) -> dict[str, Any]:
        """The function's arguments with the widgets standing at `positions`."""
        arguments = dict(self._fixed)
        changes: dict[str, dict[str, Any]] = {}
        for key, position in positions:
            owner, _, name = key.rpartition(".")
            target = changes.setdefault(owner, {}) if owner else arguments
            target[name] = self.controls[key].setting(position)
        for owner, fields in changes.items():
            arguments[owner] = dataclasses.replace(arguments[owner], **fields)
        return arguments

    def corners(self) -> list[Positions]:
        """Positions that are likely to stretch the axes most."""
        ends = {key: each.extremes() for key, each in self.controls.items() if "." not in key}
        moves = [{key: pair[end] for key, pair in ends.items()} for end in (1, 0)]
        moves += [{key: end} for key, pair in ends.items() for end in pair]
        return [tuple((dict(self.positions()) | move).items()) for move in moves]

    def widget(self) -> Any:
        """The controls laid out, with those of each dataclass folded away if they are many."""
        groups: dict[str, list[Any]] = {}
        for key, control in self.controls.items():
            groups.setdefault(key.rpartition(".")[0], []).append(control.widget)
        boxes = []
        for owner, widgets in groups.items():
            box = ipywidgets.Box(widgets).add_class("rpg-row").add_class("rpg-controls")
            fold = owner and len(widgets) > 6
            boxes.append(ipywidgets.Accordion([box], titles=[words(owner)]) if fold else box)
        return ipywidgets.VBox(boxes)

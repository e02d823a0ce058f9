"""A day with and without Tactical Points: each checks its arguments, and builds a `Game`."""

from collections.abc import Iterable, Mapping
from functools import partial

from rpgrules import Game, Number, checks, schedule

from . import baseline, play
from .character import Character
from .feats import Feat
from .powers import BASIC, CHANNEL, SKILLS, Power, Stunt
from .rules import Rules, pool_size
from .shortlist import Shortlist, Shortlisted

_MOST_POWERS, _MOST_FEATS = 40, 20
_FEATS = {kind.name: kind for kind in Feat.__subclasses__()}
_END = "extended rest"


def day(
    level: int,
    skill: int | Mapping[str, int],
    powers: Iterable[Power],
    rounds: int,
    encounters: int = 1,
    surges: int = 0,
    action_points: int = 0,
    basic: Number = 0,
    feats: Iterable[Feat | str] = (),
    rules: Rules = Rules(),
    *,
    pool: int | None = None,
) -> Game:
    """Some fights with short rests between them. A step is a round with one standard action.

    The player picks an "action" (a power's name or "basic attack", worth `basic`) and a "payment".
    `skill` is one bonus, or a dict of skill name to bonus. `surges` and `action_points` are what
    the player will burn in the day, and `pool` the TP that it starts with, if not a full pool.
    The tally "value" is net of the feats' prices.

    >>> powers = [Power("Sweep", "encounter", "heroic", 14)]
    >>> day(level=1, skill=9, powers=powers, rounds=4, basic=8).best("value").value
    38
    """
    level, powers = checks.whole("level", level, 1, 30), _powers(powers)
    feats, skills = _feats(feats, level, powers), _skills(skill, powers)
    basic, periods = checks.number("basic", basic, 0), _periods(rounds, encounters)
    full = pool_size(level, rules)
    sheet = powers, skills, feats, basic, full, periods["round"], periods["fight"], rules
    hero = Character(*sheet)
    start = hero.fresh(
        full if pool is None else checks.whole("pool", pool, high=full),
        (0,) * len(powers),
        checks.whole("surges", surges, 0, 50),
        checks.whole("action_points", action_points, 0, 20),
    )
    rest = {"fight": partial(play.short_rest, hero)}
    plays = partial(schedule, after=rest, result=_END, clock=True, tallies=play.TALLIES)
    whole = plays(partial(play.combat_round, hero), start, periods)
    short = plays(partial(play.combat_round, Shortlist(*sheet)), start, periods)
    return Shortlisted(whole, short, hero.rounds * hero.fights)


def plain_day(powers: Iterable[Power], rounds: int, encounters: int = 1, basic: Number = 0) -> Game:
    """The same day as `day`, with no points. Tallies: "value" and "powers".

    >>> powers = [Power("Sweep", "encounter", "heroic", 14), Power("Smash", "daily", "heroic", 22)]
    >>> plain_day(powers, rounds=4, encounters=2, basic=8).best("value").value
    90
    """
    powers, periods = _powers(powers), _periods(rounds, encounters)
    if any(isinstance(power, Stunt) for power in powers):
        raise ValueError("powers must hold no Stunt: plain 4E puts no price on one")
    basic = checks.number("basic", basic, 0)
    turn = partial(baseline.combat_round, powers, basic)
    start, rest = baseline.Used((0,) * len(powers)), {"fight": partial(baseline.short_rest, powers)}
    return schedule(turn, start, periods, after=rest, result=_END, tallies=("value", "powers"))


def _periods(rounds: int, encounters: int) -> dict[str, int]:
    rounds = checks.whole("rounds", rounds, 1, 50)
    return {"fight": checks.whole("encounters", encounters, 1, 20), "round": rounds}


def _powers(powers: Iterable[Power]) -> tuple[Power, ...]:
    """The powers as a tuple, each with a name of its own."""
    clean: list[Power] = []
    names = {BASIC, CHANNEL}
    for power in powers if isinstance(powers, Iterable) else [powers]:
        if not isinstance(power, Power):
            raise TypeError(f"powers must be a list of Power and Stunt, not {powers!r}")
        if power.name.casefold() in names:
            raise ValueError(f"powers must have names of their own, and {power.name!r} is taken")
        if len(clean) == _MOST_POWERS:
            raise ValueError(f"powers must list {_MOST_POWERS} at most")
        names.add(power.name.casefold())
        clean.append(power)
    return tuple(clean)


def _skills(skill: int | Mapping[str, int], powers: tuple[Power, ...]) -> tuple[int, ...]:
    """The skill bonus that each power rolls."""
    given = skill if isinstance(skill, Mapping) else dict.fromkeys(SKILLS.values(), skill)
    known = {}
    for name, bonus in given.items():
        name = checks.word("each name in skill", name, SKILLS.values())
        known[name] = checks.whole("skill", bonus, -100, 100)
    for power in powers:
        if power.skill not in known:
            raise ValueError(f"skill must give a bonus for {power.skill}: {power.name!r} rolls it")
    return tuple(known[power.skill] for power in powers)


def _feats(feats: Iterable[Feat | str], level: int, powers: tuple[Power, ...]) -> list[Feat]:
    """Feats, as objects or by name, that a character with these powers may take (Clause 16)."""
    sources = {power.source for power in powers if not isinstance(power, Stunt)}
    clean: list[Feat] = []
    for feat in feats if isinstance(feats, Iterable) and not isinstance(feats, str) else [feats]:
        if not isinstance(feat, Feat):
            feat = _FEATS[checks.word("each of feats", feat, _FEATS)]()
        if feat.source and feat.source not in sources:
            raise ValueError(
                f"feats has {feat.name}, which needs a power with source={feat.source!r}"
            )
        if feat.source and any(other.name == feat.name for other in clean):
            raise ValueError(f"feats has {feat.name} twice, and it can be taken only once")
        if len(clean) == _MOST_FEATS:
            raise ValueError(f"feats must list {_MOST_FEATS} at most")
        clean.append(feat.at_level(level))
    return clean

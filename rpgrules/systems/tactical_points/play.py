"""A round under Tactical Points, and a short rest. The system's docs page numbers the clauses.

Prices are in `powers.py`, the ways to pay in `character.py`, and the feats in `feats.py`.
"""

from rpgrules import Table

from .character import Character, Clock, Option, Payment, State
from .feats import EXPOSED, NONE, UNHURT, ChannelMana
from .powers import BASIC, CHANNEL, after_rest, counts_a_failure, one_more
from .rules import overextension_dc

TALLIES = ("value", "powers", "failures", "debt", "surges", "action points", "hit points")
SPARE_ACTIONS = 2  # a turn's minor action, and its move action used as another


def combat_round(hero: Character, state: State, table: Table, clock: Clock) -> State:
    """One standard action, so a failed check leaves no second one to bar (Clause 7)."""
    if clock.round == 1 and hero.prayers:  # Clause 12
        state = state._replace(prayer=table.choose("prayer", hero.prayers))
    seen = {"advantage": table.roll(hero.advantage)} if hero.tactics else {}  # Clause 10

    powers = hero.options(state, seen.get("advantage", NONE), clock)
    action = table.choose("action", hero.actions(powers, clock), **seen)
    if action == BASIC:
        table.tally("value", hero.basic)
    elif action != CHANNEL:
        option = powers[action]
        payment = table.choose("payment", option.payments, power=action, cost=option.cost, **seen)
        state = attempt(hero, option, payment, state, table)

    if clock.round == hero.rounds:
        table.tally("debt", max(-state.pool, 0))
    elif hero.mana:
        state = channel(hero, hero.mana, action, state, table)
    return state


def attempt(hero: Character, option: Option, payment: Payment, state: State, table: Table) -> State:
    """Try a power or a stunt, with a check first if the payment overextends."""
    rules, power = hero.rules, hero.powers[option.place]
    pool, uses, surges, action_points, hit_points, counters, prayer, improvisations = state

    owing = payment.debt(pool)  # Clauses 6 and 8
    skill = hero.skills[option.place]  # Clause 9
    works = not owing or table.check(f"d20{skill:+}", overextension_dc(owing, rules))
    if works:
        table.tally("value", option.value_without_advantage if payment.advantage else power.value)
        table.tally("powers")
        pool -= payment.from_pool
        improvisations -= payment.improvisation  # Clauses 15, 25 and 26
    else:  # Clause 7
        table.tally("failures")

    if (works and power.repeats_per) or counts_a_failure(power, rules):  # Clauses 2, 14 and 18
        uses = one_more(uses, option.place)

    if works or rules.failure_burns_resources:  # Clause 17
        surges -= payment.surges  # Clause 4
        action_points -= payment.action_points
        table.tally("surges", payment.surges)
        table.tally("action points", payment.action_points)
        if payment.hit_points and hero.primal:  # Clause 13
            hit_points -= payment.hit_points
            table.tally("hit points", payment.hit_points)
            table.tally("value", -payment.hit_points * hero.primal.hp_cost)
    return State(pool, uses, surges, action_points, hit_points, counters, prayer, improvisations)


def channel(hero: Character, mana: ChannelMana, action: str, state: State, table: Table) -> State:
    """Gather counters for the next turn, and face the enemy with them (Clause 11)."""
    if action == CHANNEL:  # the standard action gives one more
        gained = table.choose("counters", range(1, SPARE_ACTIONS + 2), action=action, after=state)
        counters, given_up = state.counters + gained, SPARE_ACTIONS
    else:  # any other action has cleared the old ones, even if it failed (Clause 26)
        gained = table.choose("counters", range(SPARE_ACTIONS + 1), action=action, after=state)
        counters, given_up = gained, gained
    if not counters:
        return state._replace(counters=0)

    table.tally("value", -mana.action_cost * given_up)
    attack = table.roll(hero.enemy(counters))
    if attack == EXPOSED:
        table.tally("hit points", mana.damage)
        table.tally("value", -mana.damage * mana.hp_cost)
    return state._replace(counters=counters if attack == UNHURT else 0)


def short_rest(hero: Character, state: State, table: Table, clock: Clock) -> State:
    """All is as in the morning, but for the dailies used and what was burnt."""
    carried = min(state.pool, 0) if hero.rules.debt_carries else 0  # Clause 20
    uses = after_rest(hero.powers, state.uses)  # Clauses 2 and 14
    pool = hero.full_pool + carried  # Clause 3
    return hero.fresh(pool, uses, state.surges, state.action_points)

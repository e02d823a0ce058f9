"""The workloads in the PRISM language, for Storm."""

import tempfile
from pathlib import Path

import stormpy

WAYS = {total: 6 - abs(total - 7) for total in range(2, 13)}  # of 2d6
PASSES = " + ".join(f"(f<={total} ? {ways} : 0)" for total, ways in WAYS.items())


def _check(text, query, exact=True):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rule.prism")
        path.write_text(text)
        program = stormpy.parse_prism_program(str(path))
    query = stormpy.parse_property(query, program)
    options = stormpy.BuilderOptions(query, program)
    options.set_build_state_valuations("endinit" in text)
    if not exact:
        model = stormpy.build_model(program, options=options)
        return model, stormpy.model_checking(model, query)
    model = stormpy.build_model[stormpy.Rational](program, options=options)
    return model, stormpy.model_checking(model, query, environment=stormpy.environments.exact())


def spiral(rounds):
    """Storm has no distributions. Counting down from every total at once takes one query."""
    text = f"""dtmc
    formula p = ({PASSES}) / 36;
    module spiral
      f : [5..11];
      need : [-1..{rounds}];
      [] f >= 9 -> (f' = f - 1);
      [] f < 9 -> p : (need' = max(need - 1, -1)) + 1 - p : (f' = f + 3);
    endmodule
    init f = 5 & need >= 0 endinit
    rewards need = 0 : 1; endrewards"""
    model, result = _check(text, f"R=? [I={rounds}]")
    need = model.state_valuations.manager.get_variable("need")
    return {
        model.state_valuations.get_value(s, need): result.get_value(s) for s in model.initial_states
    }


def marks(full, uneven=False, exact=True):
    moves = [f"1/32 : (hp' = min(hp + {gain}, {full}))" for gain in range(1, 9)]
    for damage, ways in WAYS.items():
        risk = "1" if uneven and damage == 12 else f"({damage} > hp ? fails : 0)"
        hurt = f"(hp' = max(hp - {damage}, 0))"
        moves += [
            f"{ways}/48 * {risk} : {hurt} & (m' = m + 1)",
            f"{ways}/48 * (1 - {risk}) : {hurt}",
        ]
    text = f"""dtmc
    formula fails = min((hp > 0 ? 7 : 12) + {int(uneven)} * m, 20) / 20;
    module marks
      hp : [0..{full}] init {full};
      m : [0..8] init 0;
      [] m < 8 -> {" + ".join(moves)};
      [] m = 8 -> true;
    endmodule
    rewards m < 8 : 1; endrewards"""
    model, result = _check(text, "R=? [F m = 8]", exact)
    mean = result.get_value(model.initial_states[0])
    return mean if exact else f"{mean:.6g}"


def pacing(rounds, must_rest=13):
    top = must_rest or 5 + 3 * rounds
    text = f"""mdp
    formula p = ({PASSES}) / 36;
    module pacing
      f : [5..{top + 2}] init 5;
      [rest] true -> (f' = max(f - 1, 5));
      [try] f < {top} -> p : true + 1 - p : (f' = f + 3);
    endmodule
    rewards [try] true : p; endrewards"""
    model, result = _check(text, f"Rmax=? [C<={rounds}]")
    return result.get_value(model.initial_states[0])

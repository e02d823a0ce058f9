"""A pasted roll means what its tabletop would roll, or is refused."""

import contextlib
import random
import re
from collections import Counter
from fractions import Fraction

import d20
import pytest
from sympy import Rational

from rpgrules import TABLETOPS, Distribution, TooLarge, d, dice, pool, rolls

MEANS = [
    ("roll20", "1d20cs>19cf<1+5", "31/2"),
    ("roll20", "1d20cs>19+5", "31/2"),
    ("roll20", "5d10>8", "3/2"),
    ("roll20", "2d6ro<2+3", "34/3"),
    ("roll20", "3d6!>5", "63/4"),
    ("roll20", "2d8r1r3r5r7", "10"),
    ("roll20", "/roll 1d20+5 Roll for Initiative", "31/2"),
    ("roll20", "/roll 1d20+5 &{tracker}", "31/2"),
    ("roll20", r"/roll 1d20+5 \ +5 for Initiative", "31/2"),
    ("roll20", "8d6sd", "28"),
    ("roll20", "0d6+3", "3"),
    ("roll20", "1d(4+2)", "7/2"),
    ("roll20", "[[ [[1d4]]d6 + 2[fire] ]]", "43/4"),
    ("roll20", "{3d20+5}>21", "3/4"),
    ("roll20", "{2d20kh1+5}>15", "319/400"),
    ("roll20", "{[[2d6]]}>7", "7/12"),
    ("roll20", "{1d4+1d6}k1", "47/12"),
    ("roll20", "{2d6,0d0}>7", "7/12"),
    ("roll20", "3d6>3f1", "3/2"),
    ("roll20", "5d10>8!", "5/3"),
    ("roll20", "1d6%2", "1/2"),
    ("foundry", "1d20r1=1+5", "639/40"),
    ("foundry", "2d6r<=2+3", "34/3"),
    ("foundry", "2d8x3=8", "84213/8192"),
    ("foundry", "6d6cs>=4df", "0"),
    ("foundry", "{3d6}cs>=10", "5/8"),
    ("foundry", "{4d6}kh1", "14"),
    ("foundry", "6d10cf<=2", "6/5"),
    ("foundry", "3d6ms>10", "1/2"),
    ("foundry", "3d6ms<10", "-1/2"),
    ("foundry", "[[/r 1d20+5]]", "31/2"),
    ("foundry", "[[/gmroll 2d20kh + 5 # Attack]]{Strike}", "753/40"),
    ("avrae", "8d6/2", "55/4"),
    ("avrae", "8d6//2", "55/4"),
    ("avrae", "4d6k3", "2"),
    ("avrae", "4d6p1", "40/3"),
    ("avrae", "1d%", "45"),
    ("avrae", "2d6>=6", "13/18"),
    ("avrae", "2d6ro1ro2+3", "34/3"),
    ("avrae", "(1d4,1d6)kh1", "47/12"),
    ("avrae", "1d20+5 adv", "753/40"),
    ("avrae", "1d20+5 dis Stealth", "487/40"),
    ("avrae", "1d20+5 Stealth check", "31/2"),
    ("Avrae ", "!roll 4d6k3", "2"),
    (None, "!r 8d6/2", "55/4"),
    ("avrae", "(1d6/2,1)kh1", "5/3"),
    ("roll20", "floor({1d6/2,1}kh1)", "5/3"),
    (None, "({d6/2,1}kh1)>=1", "1"),
    (None, "4d6k3", "15869/1296"),
    (None, "d%", "101/2"),
    (None, "8d6/2", "14"),
    (None, "5d10>=8", "3/2"),
    (None, "2d6>=6", "1/3"),
    (None, "(2d6)>=7", "7/12"),
    (None, "d20>=21", "0"),
    (None, "(d4)d6>=4", "5/4"),
    (None, "{2d4}-{d4,1}", "3/2"),
    (None, "{d20+5}>=15", "11/20"),
    (None, "d(66)", "67/2"),
    (None, "2d6rr2", "38/5"),
    (None, "2d6max5", "20/3"),
    (None, "2d6ro1ro2+3", "34/3"),
    (None, "8d6sd", "28"),
    (None, "4d6p1", "40/3"),
    (None, "2d8x3=8", "84213/8192"),
    (None, "6d6cs>=4df", "0"),
    (None, "{3d6}cs>=10", "5/8"),
    (None, "3d6ms>10", "1/2"),
    (None, "/roll 1d20+5 Roll for Initiative", "31/2"),
]


@pytest.mark.parametrize(("tabletop", "roll", "mean"), MEANS)
def test_means(tabletop, roll, mean):
    assert dice(roll, tabletop).mean() == Rational(mean)


def test_roll20_rerolls_and_explodes_before_it_keeps():
    assert dice("4d6k3ro1", "roll20") == pool(4, d(6).reroll(1)).highest(3)
    assert dice("4d6k3!", "roll20") == dice("4d6!kh3")


@pytest.mark.parametrize(
    ("tabletop", "roll", "message"),
    [
        (None, "5d10>8", 'On Roll20: .*8 or more.*On Avrae: .*more than 8.*tabletop to "roll20"'),
        (None, "2d6ro<2", "On Roll20: .*2 or less.*On Avrae: .*less than 2"),
        (None, "2d6r1", "On Roll20: .*until it is not 1.*On Foundry: .*once on 1"),
        (None, "1d20cs20", "On Roll20: roll 1 die of 20 sides. On Foundry: .*count"),
        (None, "1d20cs>=19", "only mark a critical"),
        (None, "5d10cs10", "On Roll20: .*add them up. On Foundry: .*count"),
        (None, "1d10x10", r"1d10\*10.*On Foundry: .*another die"),
        (None, "3d6x10", r"3d6\*10"),
        (None, "2d6 x 1d4", r"2d6\*1d4"),
        (None, "D66", r"d\(66\).*d6\*10\+d6"),
        (None, "d888+1", r"d\(888\)"),
        (None, "2-12", r"range.*d11\+1"),
        (None, "3 – 18", "range"),
        (None, "2d6>=7", r"\(2d6\)>=7"),
        (None, "4dF>=2", r"\(4df\)>=2"),
        (None, "5+d20>=15", r"\(5\+d20\)>=15"),
        (None, "5+d20>=25", r"\(5\+d20\)>=25"),
        (None, "d20>=10+2", r"d20>=\(10\+2\)"),
        (None, "(d4)+d6>=4", r"\(\(d4\)\+d6\)>=4"),
        (None, "!rr 6 4d6kh3", "Give the roll alone"),
        (None, "{2d6+3}>=10", "each die, or of the total"),
        (None, "4d6k>=3", "kh1"),
        (None, "8d6!>=5d6", "each roll in brackets"),
        (None, "4d6rr1rr2", "On Foundry: .*not 1, reroll until it is not 2"),
        (None, "4d6k3ro1", "as it is written.*On Roll20"),
        (None, "{4d6}kh1", "On Roll20.*On Foundry"),
        (None, "4d6 drop lowest", "Did you mean 'dl'"),
        (None, "1d20+5 Stealth", "A note goes after #"),
        ("roll20", "1d20+5>15", r"\{1d20\+5\}>15"),
        ("roll20", "1d20+@{strength_mod}", "Type its number"),
        ("roll20", "4d6 kh3", "not part of"),
        ("roll20", "3d6!r1", "cannot be worked out"),
        ("roll20", "5d6mt", "not part of"),
        ("roll20", "!r 1d20", "Avrae's command"),
        ("foundry", "1d20+@abilities.str.mod", "Type its number"),
        ("foundry", "7d10xcs>=8", "7d10x10cs>=8"),
        ("foundry", "7d(10)xcs>=8", "7d10x10cs>=8"),
        ("foundry", "5d10>=8", "5d10cs>=8"),
        ("foundry", "2d6!", "not part of Foundry's"),
        ("foundry", "d%", "1d100"),
        ("avrae", "4d6k>=3", "number is missing"),
        ("avrae", "4d6dl1", "not part of Avrae's"),
        ("avrae", "4d6kh1kl1", "cannot be worked out"),
        ("fantasy", "d6", "tabletop must be one of 'roll20'"),
    ],
)
def test_refusals(tabletop, roll, message):
    with pytest.raises(ValueError, match=message):
        dice(roll, tabletop)


def test_pools_take_a_tabletop_and_refuse_a_sum():
    assert pool("2d6r1", 1, "d6r<2", tabletop="roll20") == pool(2, d(5) + 1, 1, d(4) + 2)
    with pytest.raises(ValueError, match=r"pool\(1, 'd8\+d6'\).*pool\(\"d8\", \"d6\"\)"):
        pool("d8+d6")


def test_the_reading_shows_what_was_ignored():
    assert dice("1d8+3 slashing + 2d6", "avrae").reading == (
        'Roll 1 die of 8 sides, then add 3. "slashing + 2d6" is only a note.'
    )


class Unrolled(Exception):
    """A roller wants another die, with these faces."""


def enumerated(roller, most=800):
    """The chance of each result of `roller(draw)`, and that of the rolls too long to list."""
    chances, queue = Counter(), [((), Fraction(1))]
    for script, chance in queue:
        left = list(script)

        def draw(faces, left=left):
            if not left:
                raise Unrolled(faces)
            return left.pop(0)

        try:
            chances[roller(draw)] += chance
        except Unrolled as wanted:
            (faces,) = wanted.args
            if len(queue) < most and chance > 1e-5:
                queue += [((*script, face), chance / len(faces)) for face in faces]
    return chances, 1 - chances.total()


def agrees(odds, roller):
    """Equal, but for the rolls too long to list."""
    chances, rest = enumerated(roller)
    return all(p <= odds.chance(total) <= p + rest for total, p in chances.items()) and chances


def on_avrae(text, monkeypatch, advantage=d20.AdvType.NONE):
    tree = d20.parse(text, allow_comments=True)

    def roller(draw):
        monkeypatch.setattr(random, "randrange", lambda *ends: draw(range(*ends)))
        return d20.Roller().roll(tree, advantage=advantage).total

    return roller


AVRAE_ROLLS = """3d6/2 3d6//2 1d4-7/2 (1d4-3)//2 3d6k3 3d6p1 1d% 2d%kh1 2d6>=6 2d6!=7 2d6ro1ro2+3
    (1d4,1d6)kh1 3d6k>4k1 2d6ra6 1d6e5e6 2d4rr1rr2 3d4mi2k2 3d4kh2ro1 1d6*1.5 1d20%3 2d4kh3"""
AVRAE_PIECES = """kh1 kl2 ph1 pl1 k2 k>1 p<2 p3 ro1 ro<3 rr1 rr2 e3 ra3 ra<3 mi2 ma2"""
AVRAE_ENDS = ["", "", "+1d2", " - 2", "/2", "//2", "%2", ">=3", "==2", "<3", "[a]", "d1", " note"]


@pytest.mark.parametrize("roll", AVRAE_ROLLS.split())
def test_avrae_agrees_with_its_roller(roll, monkeypatch):
    assert agrees(dice(roll, "avrae"), on_avrae(roll, monkeypatch))


@pytest.mark.parametrize("roll", ["1d20+5", "-(1d20)", "1d20mi10", "1+1d20", "1d4+1d20", "2d20"])
def test_avraes_advantage_agrees_with_its_roller(roll, monkeypatch):
    assert agrees(dice(f"{roll} adv", "avrae"), on_avrae(roll, monkeypatch, d20.AdvType.ADV))


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_whatever_is_read_as_avrae_agrees_with_its_roller(seed, monkeypatch):
    rng, answered = random.Random(seed), 0
    for _ in range(120 if seed else 25):
        text = rng.choice(["1d3", "2d3", "3d3", "d4", "(1d3,2d2,2)", "-2d3"])
        text += "".join(rng.choices(AVRAE_PIECES.split(), k=rng.randint(0, 3)))
        text += "".join(rng.choices(AVRAE_ENDS, k=2))
        try:
            odds = dice(text, "avrae")
        except ValueError:
            continue
        answered += 1
        assert agrees(odds, on_avrae(text, monkeypatch)), text
    assert answered > 8


def on_foundry(count, sides, modifiers):
    """A roller that goes through a list of results as Foundry does, one modifier at a time."""
    faces = range(1, sides + 1)

    def roller(draw):
        shown = [{"face": draw(faces), "on": True} for _ in range(count)]
        for modifier in modifiers:
            name, first, sign, last = re.fullmatch(r"([a-z]+)(\d*)([<>=]*)(\d*)", modifier).groups()
            n = int(last or first or (sides if "x" in name else 1))
            hits = {"<": range(n), ">": range(n + 1, 9), ">=": range(n, 9)}.get(sign, [n])
            live = sorted((die for die in shown if die["on"]), key=lambda die: die["face"])
            if name[0] in "rx":
                left = int(first) if first and sign else 99
                for die in shown if name in ("rr", "x") else list(shown):
                    if left and die["on"] and die["face"] in hits:
                        die["on"], left = name[0] == "x", left - 1
                        shown.append({"face": draw(faces), "on": True})
            for die in {"kh": live[:-n], "kl": live[n:], "dl": live[:n]}.get(name, []):
                die["on"] = False
            for die in live:
                face = die["face"]
                if name in ("cs", "even"):
                    die["worth"] = int(face in hits if name == "cs" else face % 2 == 0)
                elif name == "df" and (face in hits if first or last else die["worth"] == 0):
                    die["worth"] = -1
                elif name == "sf" and face in hits:
                    die["worth"] = -face
                elif (name == "min" and face < n) or (name == "max" and face > n):
                    die["worth"] = n
        return sum(die.get("worth", die["face"]) for die in shown if die["on"])

    return roller


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_foundry_agrees_with_a_list_of_results(seed):
    pieces = "r1 r<3 rr1 r1=1 r2<3 rr2=1 x3 xo3 x2=3 xo1>1 x1>=2 kh1 kl2 dl1 min2 max2 cs>=2 df df1"
    rng, answered = random.Random(seed), 0
    for _ in range(200 if seed else 50):
        count = rng.randint(1, 3)
        modifiers = rng.choices([*pieces.split(), "sf<2", "even"], k=rng.randint(1, 3))
        try:
            odds = dice(f"{count}d3{''.join(modifiers)}", "foundry")
        except ValueError:
            continue
        answered += 1
        assert agrees(odds, on_foundry(count, 3, modifiers)), (count, modifiers)
    assert answered > 15


PIECES = """d6 3d4 2d6 d10 4dF 1d% 12 0 2 1 k kh kl1 d1 p1 ! !! !p xo x x2=4 e e4 r r1 r1=1 ro rr1
    min2 ma3 cs cf<2 f1 df ms>3 sf1 odd sd >=3 <=2 >3 = + - * / // % .5 ( ) { } , [[ ]] max( floor(
    abs( [a] # adv d( ra4"""


@pytest.mark.slow
@pytest.mark.parametrize("tabletop", TABLETOPS.values())
@pytest.mark.parametrize("seed", range(2))
def test_any_text_gives_odds_or_a_refusal(seed, tabletop):
    rng, answered, pieces = random.Random(seed), 0, [*PIECES.split(), " "]
    for _ in range(1500):
        text = rng.choice(pieces[:6]) + "".join(rng.choices(pieces, k=rng.randint(0, 4)))
        text = rng.choice(["{}"] * 4 + ["abs(1-{})", "{{{},d4}}kh1", "{{{}}}>3", "({})>=3"]).format(
            text
        )
        with contextlib.suppress(ValueError, TooLarge):
            odds = dice(text, tabletop)
            answered += 1
            assert odds.at_most(3) + odds.at_least(Fraction(3_000_001, 10**6)) == 1, text
            assert 0 <= odds.at_most(3) <= 1 and odds.variance() >= 0 and odds.reading, text
    assert answered > 100


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("3d6; 4d6kh3;; 2d6! ", ["3d6", "4d6kh3", "2d6!"]),
        ("/r 1d20 # hit\r\n/r 2d6 # harm\n\n# a heading\nd4", ["1d20 # hit", "2d6 # harm", "d4"]),
        ("1d8[cold; magic]+2; d6", ["1d8[cold; magic]+2", "d6"]),
        ("d20 # slow; careful; 2d6 # fast", ["d20 # slow; careful", "2d6 # fast"]),
        ("Hits AC [[1d20+5]] for [[ [[1d2]]d6[fire] ]]", ["[[1d20+5]]", "[[ [[1d2]]d6[fire] ]]"]),
        ("[[1d4]]+[[1d6]]", ["[[1d4]]+[[1d6]]"]),
        ("d6; d6; /r d6", ["d6", "d6 (roll 2)"]),
    ],
)
def test_a_box_is_split_into_rolls(text, labels):
    found = rolls(text)
    assert list(found) == labels and all(odds.reading for odds in found.values())


def test_long_labels_stay_short_and_distinct():
    labels = list(rolls("\n".join(f"1d20+5 [{'a' * 30}{n}{'z' * 30}]" for n in range(3))))
    assert len(labels) == 3 and max(map(len, labels)) < 50


def test_one_refusal_leaves_the_other_rolls():
    good, unread, huge = rolls("5d10>8; 2d6kj; 99999999d6", "roll20").values()
    assert isinstance(good, Distribution) and good.mean() == Rational(3, 2)
    assert isinstance(unread, ValueError) and isinstance(huge, TooLarge)


@pytest.mark.parametrize("text", [" ;\n# note", ";".join(f"d{n}" for n in range(1, 14)), None])
def test_a_box_with_no_rolls_or_too_many_is_refused(text):
    with pytest.raises(ValueError, match="roll"):
        rolls(text)


def test_one_exploding_die_counts_its_successes_as_a_pool_of_them_does():
    assert dice("1d10!cs>=8").mean() * 5 == dice("5d10!cs>=8").mean()

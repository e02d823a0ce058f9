"""The verdict on any rule, by restricted play: an option is worth what is lost without it.

`playtesting.playtest` takes a rule through these stages, and each uses only those before it:

arguments   what the designer asks, as a `Question`
measuring/  the figures for each way to play, solved or sampled, as a `MeasuredGame`
findings/   what is wrong with those figures, as a `Verdict`
fixes       with `vary`, the rule with other numbers, and the nearest that removes each finding
page/       the verdict as a `Report`, or several as `Versions`

Only measuring solves or samples. It picks a method and works out the main figures: best play,
random play, and play without and always with each option. A later stage may ask it for one more,
such as a rule of thumb, which is then worked out.

`wording` is how all of them name things and write figures, so read it before `findings/`.

A *decision* is the name given to `table.choose`, and a *menu* is one set of options that it offers.
A `Taken`, often called `key`, is a decision with one of its options. A loss is *free* if it is
settled to be within the tolerance, and *costly* if it is settled to be beyond it.
"""

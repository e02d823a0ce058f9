"""The verdict on any rule, by restricted play: an option is worth what is lost without it.

`playtesting.playtest` takes a rule through these stages, and each uses only those before it:

arguments   what the designer asks, as a `Question`
measuring/  the figures for each way to play, solved or sampled, as a `MeasuredGame`
findings/   what is wrong with those figures, as a `Verdict`
fixes       with `vary`, the rule with other numbers, and the nearest that removes each finding
page/       the verdict as a `Report`, or several as `Versions`

Measuring picks a method and works out the main figures: best play, random play, and each option's
worth. A later stage may ask the `MeasuredGame` for one more, which is then worked out and kept.
Only the page needs rules of thumb, a story and a finding's `remedy`, so those wait until then.

`wording` is how all of them name things and write figures.
"""

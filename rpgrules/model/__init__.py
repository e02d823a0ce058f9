"""From a rule to its `Model`, which is data, and from one model to another.

A `Game` holds a `RuleModel`, which starts empty. When a question needs more states, its `_grow`
calls `OneByOne.grow` for the next one. That calls `Walker.walk`, which calls the rule.

model, graph              a game as numbered states, and the ways on from each
rule_model                the model of a rule, found `one_by_one` and then `in_batches`
walker                    every way through one step
when_to_batch             when batches are worth a try
size_forecast             whether a game is far too large
guard, subrule_identity   whether a rule is still the same rule
policy                    a way to play
transforms                a model under a policy, with a count, or without an option
rule_under_policy         the same for a rule, where no model is at hand
secret_events             what the choices of a step have shown
name_checks               whether a game has the names that a question uses
"""

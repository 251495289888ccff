"""Scoring and comparing translators.

`comparison` finds test rows with `held_out`, translates them, and hands the output to `scorer`. The metrics on offer
are listed in `metrics`, which is where a new one is added.
"""

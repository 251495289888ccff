"""Fine-tuning a translator.

`experiment` checks a `recipe` and drives the rest. `splits` reads the rows, `prepare` tokenises them with `pairs` and
looks for `leakage` into the test rows, and `task` hands the result to the shared training loop.
"""

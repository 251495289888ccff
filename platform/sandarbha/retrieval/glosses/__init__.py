"""Word-by-word English for a verse, from the lexicon.

`glosser` is the way in. `joints` finds where a written word may be parted, `meanings` what each stretch of it may
mean, and `parts` chooses among them. `function_words` has the particles and pronouns that a lexicon lacks.
"""

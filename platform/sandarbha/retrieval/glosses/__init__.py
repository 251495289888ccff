"""Word-by-word English for a verse, from the lexicon.

`glosser` is the way in. `meanings` finds what each stretch of a word may mean, `function_words` has the particles
and pronouns that a lexicon lacks, and `parts` chooses where the word is parted.
"""

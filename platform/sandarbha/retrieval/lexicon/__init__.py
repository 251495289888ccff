"""The translation table from English stems to Indic letter n-grams, and its training."""

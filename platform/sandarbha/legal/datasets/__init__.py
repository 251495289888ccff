"""Reading, fetching and translating orders whose sentences have gold labels."""

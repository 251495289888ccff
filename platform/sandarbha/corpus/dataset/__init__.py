"""The stored corpus: its tables, splits, corrections, statistics and exports."""

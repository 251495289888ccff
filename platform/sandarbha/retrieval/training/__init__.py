"""Retrievers, as tasks of the training loop."""

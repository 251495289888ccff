"""Labellers and their domain pretraining, as tasks of the training loop."""

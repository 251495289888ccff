"""Giving each sentence of an order its rhetorical role."""

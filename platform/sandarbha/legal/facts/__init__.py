"""Extracting facts from an order, such as its outcome."""

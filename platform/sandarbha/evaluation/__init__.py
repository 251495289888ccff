"""Metrics, significance tests, human ratings and result tables that the products share.

A new text metric implements `metric.Metric` here, and is named in `translation/evaluation/metrics.py`.
"""

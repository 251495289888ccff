"""Preparing a page image for OCR, and finding its lines of text."""

"""Tesseract's LSTM models, run in this process on batches of lines."""

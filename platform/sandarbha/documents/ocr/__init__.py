"""The OCR engines, which turn images of lines into words."""

"""Fine-tuning a translator: its recipe, data preparation and training task."""

# Late interaction, on a laptop.
extends: biencoder-cpu.yaml
architecture: colbert
negatives:
  count: 3
output: models/colbert-cpu

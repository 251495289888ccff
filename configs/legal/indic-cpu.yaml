# The same over a multilingual encoder, for the output of `sandarbha legal translate`.
extends: sebi-cpu.yaml
model: sentence-transformers/LaBSE
data:
  train: data/sebi-indic
output: models/indic-cpu

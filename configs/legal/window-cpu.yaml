# A small encoder with the attention window, fine-tuned on a CPU. Fold 0 is held out.
extends: thesis.yaml
model: sentence-transformers/all-MiniLM-L6-v2
context: window
data:
  split: documents
training:
  learning_rate: 0.0002
  warmup_steps: 10
  epochs: 3
  precision: fastest
output: models/window-cpu

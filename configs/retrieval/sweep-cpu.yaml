# For `sandarbha tune`: route, architecture and negatives. Give data.train, and data.translations or translator.
extends: biencoder-cpu.yaml
translator: google
data:
  train: data/anveshana
negatives:
  count: 2
training:
  max_steps: 100
  evaluate_every_steps: 25
output: models/sweep-cpu
sweep:
  grid:
    route: [direct, document]
    architecture: [dot, infonce, colbert]
    negatives.source: [random, bm25]
  stop_weak_after_evaluations: 2

# A bi-encoder that learns one collection from its index's lexical ranking, with no judged queries.
# Give data.train=INDEX, a folder from `index build --lexicon`.
extends: biencoder-cpu.yaml
layers: 1
token_learning_rate: 0.01
teacher:
  queries_per_span: 24
  temperature: 3
data:
  train: index
  dev_spans: 1000
training:
  max_steps: null
  epochs: 1
  learning_rate: 0.0005
output: models/taught-cpu

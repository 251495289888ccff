# A reranker for translated documents, on a laptop. Give data.train=FOLDER, and data.translations=PATH or translator=M.
extends: biencoder-cpu.yaml
model: cross-encoder/ms-marco-MiniLM-L6-v2
architecture: concat
route: document
translator: google
layers: null
token_learning_rate: null
data:
  train: data/anveshana
  dev_spans: 200  # it reads each of them for each query
  test_spans: 200
negatives:
  source: bm25
  count: 2
training:
  max_steps: 100
  max_epochs: 3
  batch_tokens: 4096
  learning_rate: 0.00002
  evaluate_every_steps: 50
  max_dev_rows: 30
output: models/crossencoder-cpu

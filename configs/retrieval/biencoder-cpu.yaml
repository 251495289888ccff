# A multilingual bi-encoder, in 20 to 30 minutes on two cores. Give model=NAME, data.train=FOLDER and output=FOLDER.
task: retrieval
model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
architecture: infonce
# A new language is learnt mostly in the token embeddings, so they get a high rate, and few layers allow more pairs.
layers: 2
token_learning_rate: 0.003
dropout: 0
data:
  train: data/itihasa  # from `sandarbha data get itihasa`
  dev_spans: 2000
  test_spans: 10000
negatives:
  count: 0  # the rest of the batch serves
training:
  max_steps: 300
  max_epochs: 10
  batch_tokens: 12288
  learning_rate: 0.0002
  warmup_steps: 10
  evaluate_every_steps: 100
  max_dev_rows: 500
  keep_checkpoints: 1
  precision: fastest
output: models/biencoder-cpu

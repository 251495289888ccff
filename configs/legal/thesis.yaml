# What the thesis's recipes share (its sections 5.5 and 5.6.1). This file is not run by itself.
task: legal
classifier: transformer
context: none
data:
  train: data/sebi  # from `sandarbha data get sebi`
  split: sentences  # 75/10/15. To score on unseen orders, give data.split=documents
training:
  learning_rate: 0.00001
  epochs: 10
  patience_evaluations: 2
  batch_tokens: 2048  # it gives no batch size

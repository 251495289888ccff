# What the paper's recipes share (its section 3.2). This file is not run by itself.
task: retrieval
data:
  train: data/anveshana  # from `sandarbha data get anveshana`
negatives:
  source: random
  count: 2
translator: google  # used only on the routes that translate
# The paper gives no training settings, so these are Sandarbha's choice.
training:
  epochs: 5
  batch_tokens: 8192
  learning_rate: 0.00002
  warmup_steps: 50
  weight_decay: 0.01
  patience_evaluations: 2

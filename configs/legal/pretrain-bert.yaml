# Domain pretraining (5.5.3): MLM and NSP on raw orders, which you supply. The thesis had about 7,000.
task: legal-pretraining
model: google-bert/bert-base-uncased
data:
  train: data/orders
training:
  max_steps: 70000
  # The rest are Sandarbha's choice.
  learning_rate: 0.00005
  warmup_steps: 1000
  weight_decay: 0.01
output: models/pretrain-bert

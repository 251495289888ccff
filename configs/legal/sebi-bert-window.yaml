# Table 5.4: Fine-tuned BERT + Context Window.
extends: thesis.yaml
after: {extends: pretrain-bert.yaml}
context: window
output: models/sebi-bert-window

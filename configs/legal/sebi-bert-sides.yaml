# Table 5.4: Fine-tuned BERT + Two Sided Context.
extends: thesis.yaml
after: {extends: pretrain-bert.yaml}
context: sides
output: models/sebi-bert-sides

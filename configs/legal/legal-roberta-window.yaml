# Table 5.4: LEGAL-RoBERTa + Context Window.
extends: thesis.yaml
model: lexlms/legal-roberta-base
context: window
output: models/legal-roberta-window

# Not in the thesis: a BiLSTM over the whole document, in place of the window.
extends: legal-roberta-window.yaml
context: document
output: models/legal-roberta-document

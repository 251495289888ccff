# Table 6, DR: Fine-tuned xlm-roberta-base_DOT.
extends: anveshana.yaml
model: FacebookAI/xlm-roberta-base
architecture: dot
output: models/dr-xlm-r-dot

# Table 6, DR: Fine-tuned xlm-roberta-base_CONCAT.
extends: anveshana.yaml
model: FacebookAI/xlm-roberta-base
architecture: concat
output: models/dr-xlm-r-concat

# Table 6, QT: monolingual-xlm-roberta-base_sanskrit.
extends: anveshana.yaml
model: FacebookAI/xlm-roberta-base
architecture: dot
route: query
output: models/qt-xlm-r

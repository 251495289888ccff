# Table 6, DR: intfloat/multilingual-e5-base.
extends: anveshana.yaml
model: intfloat/multilingual-e5-base
architecture: infonce
output: models/dr-me5

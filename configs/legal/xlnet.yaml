# Table 5.4: XLNet.
extends: thesis.yaml
model: xlnet/xlnet-base-cased
output: models/xlnet

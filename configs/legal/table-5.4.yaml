# For `sandarbha tune`: the thesis's table 5.4. Leave a row out with sweep.recipes.NAME=null.
output: models/table-5.4
sweep:
  recipes:
    legal-roberta-window: {extends: legal-roberta-window.yaml}
    sebi-bert-window: {extends: sebi-bert-window.yaml}
    sebi-bert-sides: {extends: sebi-bert-sides.yaml}
    bert: {extends: bert.yaml}
    legal-bert: {extends: legal-bert.yaml}
    xlnet: {extends: xlnet.yaml}
    bilstm: {extends: bilstm.yaml}
    cnn: {extends: cnn.yaml}
  published:
    legal-roberta-window:
      en: {accuracy: 0.884, macro_f1: 0.838, weighted_f1: 0.887}
    sebi-bert-window:
      en: {accuracy: 0.836, macro_f1: 0.795, weighted_f1: 0.83}
    sebi-bert-sides:
      en: {accuracy: 0.781, macro_f1: 0.75, weighted_f1: 0.78}
    bert:
      en: {accuracy: 0.735, macro_f1: 0.68, weighted_f1: 0.73}
    legal-bert:
      en: {accuracy: 0.709, macro_f1: 0.67, weighted_f1: 0.71}
    xlnet:
      en: {accuracy: 0.733, macro_f1: 0.62, weighted_f1: 0.7}
    bilstm:
      en: {accuracy: 0.641, macro_f1: 0.57, weighted_f1: 0.63}
    cnn:
      en: {accuracy: 0.68, macro_f1: 0.65, weighted_f1: 0.68}

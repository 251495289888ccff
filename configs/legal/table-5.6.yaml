# For `sandarbha tune`: the thesis's table 5.6. It trains a pair twice, once for each language's dev set; here the
# weights with the best mean over both are kept.
extends: thesis.yaml
model: ai4bharat/IndicBERTv2-MLM-Sam-TLM
data:
  train: data/sebi-indic  # from `sandarbha legal translate`
output: models/table-5.6
sweep:
  grid:
    languages: [kn, ml, ta, te, kn+te, ml+ta]
    context: [none, window]
  published:
    languages=kn context=none:
      kn: {accuracy: 0.744, macro_f1: 0.621, weighted_f1: 0.723}
    languages=kn context=window:
      kn: {accuracy: 0.845, macro_f1: 0.734, weighted_f1: 0.842}
    languages=ml context=none:
      ml: {accuracy: 0.709, macro_f1: 0.593, weighted_f1: 0.692}
    languages=ml context=window:
      ml: {accuracy: 0.828, macro_f1: 0.784, weighted_f1: 0.824}
    languages=ta context=none:
      ta: {accuracy: 0.77, macro_f1: 0.668, weighted_f1: 0.741}
    languages=ta context=window:
      ta: {accuracy: 0.849, macro_f1: 0.802, weighted_f1: 0.841}
    languages=te context=none:
      te: {accuracy: 0.714, macro_f1: 0.614, weighted_f1: 0.705}
    languages=te context=window:
      te: {accuracy: 0.845, macro_f1: 0.814, weighted_f1: 0.842}
    languages=kn+te context=none:
      kn: {accuracy: 0.751, macro_f1: 0.614, weighted_f1: 0.724}
      te: {accuracy: 0.732, macro_f1: 0.648, weighted_f1: 0.725}
    languages=kn+te context=window:
      kn: {accuracy: 0.891, macro_f1: 0.838, weighted_f1: 0.889}
      te: {accuracy: 0.857, macro_f1: 0.829, weighted_f1: 0.846}
    languages=ml+ta context=none:
      ml: {accuracy: 0.718, macro_f1: 0.568, weighted_f1: 0.705}
      ta: {accuracy: 0.723, macro_f1: 0.645, weighted_f1: 0.719}
    languages=ml+ta context=window:
      ml: {accuracy: 0.837, macro_f1: 0.765, weighted_f1: 0.815}
      ta: {accuracy: 0.853, macro_f1: 0.804, weighted_f1: 0.842}

# For `sandarbha tune`: every row of the paper's table 6. Leave one out with sweep.recipes.NAME=null.
output: models/table-6
sweep:
  recipes:
    zero-shot-colbert-mean: {extends: zero-shot-colbert-mean.yaml}
    zero-shot-colbert-cls: {extends: zero-shot-colbert-cls.yaml}
    zero-shot-xlm-r: {extends: zero-shot-xlm-r.yaml}
    zero-shot-me5: {extends: zero-shot-me5.yaml}
    zero-shot-contriever: {extends: zero-shot-contriever.yaml}
    qt-bm25: {extends: qt-bm25.yaml}
    qt-xlm-r: {extends: qt-xlm-r.yaml}
    dt-bm25: {extends: dt-bm25.yaml}
    dt-colbert: {extends: dt-colbert.yaml}
    dt-contriever: {extends: dt-contriever.yaml}
    dt-gpt2: {extends: dt-gpt2.yaml}
    dt-replug: {extends: dt-replug.yaml}
    dr-xlm-r-dot: {extends: dr-xlm-r-dot.yaml}
    dr-xlm-r-concat: {extends: dr-xlm-r-concat.yaml}
    dr-me5: {extends: dr-me5.yaml}
    dr-mdpr: {extends: dr-mdpr.yaml}
    dr-gpt2: {extends: dr-gpt2.yaml}
  published:
    zero-shot-colbert-mean:
      queries: {nDCG@10: 21.77, MAP@10: 18.23, Recall@10: 33.33, Precision@10: 3.33}
    zero-shot-colbert-cls:
      queries: {nDCG@10: 20.84, MAP@10: 10.84, Recall@10: 33.14, Precision@10: 3.31}
    zero-shot-xlm-r:
      queries: {nDCG@10: 3.77, MAP@10: 2.22, Recall@10: 4.62, Precision@10: 0.46}
    zero-shot-me5:
      queries: {nDCG@10: 8.75, MAP@10: 6.61, Recall@10: 15.87, Precision@10: 1.59}
    zero-shot-contriever:
      queries: {nDCG@10: 30.48, MAP@10: 16.67, Recall@10: 45.3, Precision@10: 4.53}
    qt-bm25:
      queries: {nDCG@10: 6.86, MAP@10: 4.81, Recall@10: 9.9, Precision@10: 0.99}
    qt-xlm-r:
      queries: {nDCG@10: 1.22, MAP@10: 0.71, Recall@10: 2.99, Precision@10: 0.3}
    dt-bm25:
      queries: {nDCG@10: 62.46, MAP@10: 51.3, Recall@10: 74.03, Precision@10: 7.4}
    dt-colbert:
      queries: {nDCG@10: 40.78, MAP@10: 34.33, Recall@10: 60.62, Precision@10: 6.61}
    dt-contriever:
      queries: {nDCG@10: 41.7, MAP@10: 35.37, Recall@10: 61.82, Precision@10: 6.18}
    dt-gpt2:
      queries: {nDCG@10: 2.09, MAP@10: 2.82, Recall@10: 2.99, Precision@10: 0.3}
    dt-replug:
      queries: {nDCG@10: 26.26, MAP@10: 21.89, Recall@10: 40.5, Precision@10: 4.05}
    dr-xlm-r-dot:
      queries: {nDCG@10: 4.26, MAP@10: 4.79, Recall@10: 7.13, Precision@10: 0.71}
    dr-xlm-r-concat:
      queries: {nDCG@10: 3.53, MAP@10: 2.92, Recall@10: 5.6, Precision@10: 0.56}
    dr-me5:
      queries: {nDCG@10: 10.74, MAP@10: 8.86, Recall@10: 18.26, Precision@10: 1.83}
    dr-mdpr:
      queries: {nDCG@10: 4.74, MAP@10: 4.17, Recall@10: 7.67, Precision@10: 0.77}
    dr-gpt2:
      queries: {nDCG@10: 2.54, MAP@10: 1.76, Recall@10: 4.01, Precision@10: 0.4}

"""The ways to score documents for a query, and the fusion of their scores.

    name              module       method
    psq               lexical      English words through the lexicon (`psq`) and names by sound (`sound_search`),
                                   combined by `query_likelihood`, and then `subjects`. It is the default
    names             lexical      the same, by sound alone
    bm25, rank-bm25   bm25         BM25, where the query and the documents are in one language
    dense, late       neural       the vectors of a bi-encoder, and those of ColBERT
    rerank            neural       a cross-encoder over the best documents of the others

To add a scorer:
1. Write a module here, with a function that writes its files and a class that fits `fusion.Scorer`.
2. Call that function in `index.builder._write_files`.
3. In `index.ranker.Ranker`, open its files in `_open_files`, name it in `_available_scorers`, and construct it in
   `_open_scorer`.
   It then joins every default search at weight 1, except for Indic queries: see `_default_scorers` and `_scorers_for`.
4. Name it in the help for `--scorer`, in `cli/retrieval.py`, and run `make docs`.
"""

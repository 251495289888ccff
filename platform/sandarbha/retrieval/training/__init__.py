"""Fine-tuning neural retrievers, as a task of the shared training loop.

    recipe, experiment            the settings, and their checks before any worker starts
    sources, pairs                judged pairs, read and split by query
    teacher                       in place of those, queries that an index writes, and its scores
    routes, answers, negatives    translations, REPLUG's answers, and hard negatives
    prepare, spans                the files that the workers read
    networks, objectives, losses  the models, and the way from a batch to its loss
    task, ranking, model_card     what the loop calls, its dev scores, and the result's README

A positive is a document that is relevant to a query, and a negative is one that is not. The architectures are
`infonce` and `dot` (bi-encoders, with different losses), `concat` (a cross-encoder), `colbert`, `replug` (a bi-encoder
taught by a language model) and `bm25` (a baseline with no weights).
"""

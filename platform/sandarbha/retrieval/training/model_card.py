"""The part of a retriever's model card that shows how to use it."""

from sandarbha.retrieval.index.settings import SPAN_CHARACTERS
from sandarbha.retrieval.training.recipe import RetrievalRecipe

_RANKING = "print(model.similarity(model.encode_query([query]), model.encode_document(passages)))"
_IN_PYTHON = {
    "concat": ("CrossEncoder", "print(model.predict([(query, passage) for passage in passages]))"),
    "colbert": ("MultiVectorEncoder", _RANKING),
}
_ROUTES = {"direct": "", "document": " --translator M", "query": " --route query --translator M"}


def usage(recipe: RetrievalRecipe, language: str) -> str:
    options = _ROUTES[recipe.route] + ("" if language == "sa" else f" --language {language}")
    if recipe.architecture == "bm25":
        return f"## Use\n\nBM25 has no weights.\n\n```sh\nsandarbha index build TEXTS{options} --out index\n```"
    if (characters := recipe.data.span_characters) != SPAN_CHARACTERS:
        options += f" --span-characters {characters}"
    name, ranking = _IN_PYTHON.get(recipe.architecture, ("SentenceTransformer", _RANKING))
    return (
        f"## Use\n\n```sh\nsandarbha index build TEXTS --model FOLDER{options} --out index\n```\n\n"
        f"It reads passages of about {characters} characters. Score a longer text by its best passage.\n\n"
        f'```python\nfrom sentence_transformers import {name}\n\nmodel = {name}("FOLDER")\n{ranking}\n```'
    )

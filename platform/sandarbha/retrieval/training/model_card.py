"""The part of a retriever's model card that shows how to use it."""

from sandarbha.retrieval.index.settings import SPAN_CHARACTERS
from sandarbha.retrieval.training.recipe import RetrievalRecipe

_SIMILARITY_CODE = "print(model.similarity(model.encode_query([query]), model.encode_document(passages)))"
# For the architectures that are not bi-encoders: the class of sentence-transformers, and a line that scores with it.
_PYTHON_USAGE = {
    "concat": ("CrossEncoder", "print(model.predict([(query, passage) for passage in passages]))"),
    "colbert": ("MultiVectorEncoder", _SIMILARITY_CODE),
}
_ROUTE_OPTIONS = {"direct": "", "document": " --translator M", "query": " --route query --translator M"}


def usage_section(recipe: RetrievalRecipe, language: str) -> str:
    """Markdown that shows how to build an index with the model, and how to load it in Python."""
    options = _ROUTE_OPTIONS[recipe.route] + ("" if language == "sa" else f" --language {language}")
    if recipe.architecture == "bm25":
        return f"## Use\n\nBM25 has no weights.\n\n```sh\nsandarbha index build TEXTS{options} --out index\n```"
    if (characters := recipe.data.span_characters) != SPAN_CHARACTERS:
        options += f" --span-characters {characters}"
    name, code = _PYTHON_USAGE.get(recipe.architecture, ("SentenceTransformer", _SIMILARITY_CODE))
    return (
        f"## Use\n\n```sh\nsandarbha index build TEXTS --model FOLDER{options} --out index\n```\n\n"
        f"It reads passages of about {characters} characters. Score a longer text by its best passage.\n\n"
        f'```python\nfrom sentence_transformers import {name}\n\nmodel = {name}("FOLDER")\n{code}\n```'
    )

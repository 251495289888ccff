"""The `ask` command."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sandarbha.cli.options import AsJson, Devanagari, HoldVocabulary, Iast, IndexFolder, Translator, warn_unused
from sandarbha.cli.verses import plain
from sandarbha.evaluation.tables import to_json

if TYPE_CHECKING:
    from sandarbha.retrieval import Answer

_NO_ANSWER = {
    "weak retrieval": "No answer: the search found nothing close enough, so the model was not asked.",
    "not in the verses": "No answer: the model found none in the verses. Try other words, or more --verses.",
    "nothing cited": "No answer: the model made no whole claim that cites a retrieved verse.",
    "declined": "No answer: the model declined, or replied with nothing.",
}
_UNSUPPORTED = "(!) Beyond the question's words, this shares none with the English of its verses."
_CAUTION = "A model wrote this. Each citation is a retrieved verse, but read it: it may not say what is claimed."


def _lines(answer: "Answer") -> Iterator[str]:
    for claim in answer.claims:
        yield f"{claim.text} [{', '.join(claim.citations)}]"
        if claim.unsupported:
            yield f"   {_UNSUPPORTED}"
    if not answer.claims:
        yield _NO_ANSWER[answer.outcome]
        if answer.unmatched:
            yield f"Not found in the best document: {', '.join(answer.unmatched)}."
    if answer.withheld:
        yield f"Claims withheld, as they were unfinished, uncited or cited a verse not retrieved: {answer.withheld}."
    if answer.cut_off:
        yield "The model's reply was cut off."
    cited = {locator for claim in answer.claims for locator in claim.citations}
    for verse in (verse for verse in answer.verses if verse.locator in cited):
        yield from ("", f"[{verse.locator}] {verse.text}")
        if verse.english:
            yield f"   {verse.english_kind.capitalize()}: {verse.english}"
    if cited:
        yield from ("", _CAUTION)
    elif answer.verses:
        yield f"The model was shown: {', '.join(dict.fromkeys(verse.locator for verse in answer.verses))}."


def ask(
    index: IndexFolder,
    question: Annotated[str, Argument(help="A question in English.")],
    model: Annotated[str, Option(help="The chat model that answers, as `openai:MODEL@URL` or `openai:URL`.")],
    top: Annotated[int, Option(min=1, help="How many documents the model is shown verses of.")] = 3,
    verses: Annotated[int, Option(min=1, help="How many verses of each document it is shown.")] = 4,
    iast: Iast = False,
    devanagari: Devanagari = False,
    translator: Translator = None,
    hold_vocabulary: HoldVocabulary = False,
    as_json: AsJson = False,
) -> None:
    """Answer a question from the verses that a search finds, citing one for each claim.

    A claim that cites no retrieved verse is withheld. If the search is weak, there is no answer, and nothing is sent.
    """
    from sandarbha import workflows

    warn_unused("beside --iast", devanagari=devanagari and iast)
    searcher = workflows.open_index(index, translator=translator, hold_vocabulary=hold_vocabulary)
    answer = workflows.ask(searcher, question, model, top=top, verses=verses, iast=iast, devanagari=devanagari)
    print(to_json(answer) if as_json else "\n".join(map(plain, _lines(answer))))

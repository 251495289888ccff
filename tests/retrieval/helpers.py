"""The example's Sanskrit fables, made-up Sanskrit words, and shortcuts for reading and indexing texts."""

from hypothesis import strategies as st

from sandarbha.files.location import Location
from sandarbha.retrieval import IndexSettings
from sandarbha.retrieval.collection.reader import CollectionReader
from sandarbha.workflows import build_index, open_index
from typeset import HERE

FABLES, PAIRS = HERE / "sanskrit/fables", HERE / "sanskrit/pairs.tsv"
FABLE = (FABLES / "lion-and-hare.txt").read_text()
QUESTIONS = {
    "Who fell from the sky?": "tortoise-and-geese",
    "How did the thirsty bird get water from a pot?": "crow-and-pot",
    "Who cut the net?": "doves-and-net",
    "What did the crocodile's wife want?": "monkey-and-crocodile",
    "Who saw a reflection in a well?": "lion-and-hare",
}

_ONSETS = [*"कखगघचछजझटठडढणतथदधनपफबभमयरलवशषसह", *"क्ष ज्ञ त्र श्र ङ्ग ञ्च ण्ड न्त म्ब र्म ष्ण द्ध च्छ".split()]
_VOWEL_SIGNS = ["", *"ािीुूृेैोौ"]
_syllables = st.builds(str.__add__, st.sampled_from(_ONSETS), st.sampled_from(_VOWEL_SIGNS))
sanskrit_words = st.builds(
    lambda first, middle, last: first + "".join(middle) + last,
    st.sampled_from(["", "", *"अआइईउऊऋएऐओऔ"]),
    st.lists(_syllables, min_size=1, max_size=5),
    st.sampled_from(["", "ं", "ः", "म्", "त्", "न्"]),
)


def read_collection(path, **options):
    return CollectionReader(**options).read(Location.of(path))


def references_by_id(documents):
    return {document.id: [passage.reference for passage in document.passages] for document in documents}


def index_texts(folder, texts, **settings):
    """Write each text to a file in folder/texts, index them into folder/index, and open that."""
    (folder / "texts").mkdir(parents=True)
    for name, text in texts.items():
        (folder / "texts" / f"{name}.txt").write_text(text)
    build_index(folder / "texts", folder / "index", IndexSettings(**settings))
    return open_index(folder / "index")

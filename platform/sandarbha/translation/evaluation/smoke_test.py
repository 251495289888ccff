"""Checking a translator on a few plain sentences. They are model-written."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from sandarbha.errors import DirectionError, UserError, require_extra
from sandarbha.evaluation.bleu_chrf import Chrf
from sandarbha.text.languages import get_language
from sandarbha.translation.inference.translator import Translator

# Another sentence in the right language scores about 10, and a sound translation over 50.
PASS_CHRF = 30
SENTENCES = {
    "en": (
        "The children go to school in the morning.",
        "The government has built 25 new hospitals.",
        "Farmers need water for their crops.",
    ),
    "kn": ("ಮಕ್ಕಳು ಬೆಳಿಗ್ಗೆ ಶಾಲೆಗೆ ಹೋಗುತ್ತಾರೆ.", "ಸರ್ಕಾರವು 25 ಹೊಸ ಆಸ್ಪತ್ರೆಗಳನ್ನು ನಿರ್ಮಿಸಿದೆ.", "ರೈತರಿಗೆ ತಮ್ಮ ಬೆಳೆಗಳಿಗೆ ನೀರು ಬೇಕು."),
    "ml": ("കുട്ടികൾ രാവിലെ സ്കൂളിൽ പോകുന്നു.", "സർക്കാർ 25 പുതിയ ആശുപത്രികൾ നിർമ്മിച്ചു.", "കർഷകർക്ക് അവരുടെ വിളകൾക്ക് വെള്ളം ആവശ്യമാണ്."),
    "ta": (
        "குழந்தைகள் காலையில் பள்ளிக்குச் செல்கிறார்கள்.",
        "அரசு 25 புதிய மருத்துவமனைகளைக் கட்டியுள்ளது.",
        "விவசாயிகளுக்கு அவர்களின் பயிர்களுக்கு தண்ணீர் தேவை.",
    ),
    "te": ("పిల్లలు ఉదయం పాఠశాలకు వెళ్తారు.", "ప్రభుత్వం 25 కొత్త ఆసుపత్రులను నిర్మించింది.", "రైతులకు వారి పంటలకు నీరు అవసరం."),
    "hi": ("बच्चे सुबह स्कूल जाते हैं।", "सरकार ने 25 नए अस्पताल बनाए हैं।", "किसानों को अपनी फसलों के लिए पानी चाहिए।"),
    "de": (
        "Die Kinder gehen morgens in die Schule.",
        "Die Regierung hat 25 neue Krankenhäuser gebaut.",
        "Die Landwirte brauchen Wasser für ihre Pflanzen.",
    ),
}


class Check(NamedTuple):
    direction: str
    chrf: float
    translations: list[str]

    @property
    def passed(self) -> bool:
        return self.chrf >= PASS_CHRF


def check_translator(model: str, source: str | None = None, target: str | None = None) -> Iterator[Check]:
    """In each direction that it has to or from English; with none of those, in the others."""
    require_extra("translate", "sacrebleu")
    wanted = [given and get_language(given).code for given in (source, target)]
    directions = [
        pair for pair in permutations(SENTENCES, 2) if wanted[0] in (None, pair[0]) if wanted[1] in (None, pair[1])
    ]
    refusal, has_english = UserError(f"There are known sentences only for {', '.join(SENTENCES)}."), None
    for pair in sorted(directions, key=lambda pair: "en" not in pair):
        if has_english and "en" not in pair:
            break
        try:
            translations = [own.text for own in Translator(model, *pair).translate(SENTENCES[pair[0]])]
        except DirectionError as error:
            refusal = error
            continue
        has_english, metric = "en" in pair, Chrf(SENTENCES[pair[1]])
        yield Check("-".join(pair), metric.corpus_score(translations), translations)
    if has_english is None:
        raise refusal

"""Sanskrit's commonest particles and pronouns. Their English is stop words, which a lexicon does not learn.

The table is model-written. Words are phonetic keys, in the form that they have before a pause. `sandhi_forms` gives
the others.
"""

from sandarbha.text.phonetic_keys import VOWELS

_TABLE = """
ca and; na not; eva indeed; evaM thus; iti thus; itTaM thus; api also; tu but; hi for; vA or; iva like; vE indeed;
aTa then; aTo then; aTavA or; uta and; Kalu surely; kila indeed; nanu surely; nUnaM surely; nu now; sma (past);
ha indeed; aho oh; bata alas; he O; BoH O; mA not; no not/our; cet if; yadi if; tarhi then; yarhi when;
yaTA as; taTA so; yadA when; tadA then; yatra where; tatra there; atra here; iha here; kutra where; kva where;
yataH whence; tataH then; ataH hence; itaH from here; kutaH whence; kaTaM how; kadA when; kiM what; kaH who; kA who;
kena by whom; kasya whose; kasmAt why; yAvat as long as; tAvat so long; punaH again; BUyaH again; sadA always;
saha with; sArDaM with; vinA without; fte without; prati towards; anu after; upari above; aDaH below; bahiH outside;
adya today; aDunA now; idAnIM now; ekadA once; kadAcit once; kvacit somewhere; kaScit someone; kecit some;
kiMcit something; kiMcana anything; kaScana anyone; kaccit is it that; svayaM oneself; sarvatra everywhere;
ahaM I; mAM me; mayA by me; mahyaM to me; mama my; me my; mayi in me; vayaM we; asmAn us; asmABiH by us;
asmAkaM our; naH us/our; tvaM you; tvAM you; tvayA by you; tuByaM to you; tava your; tvayi in you; te they/your;
yUyaM you; yuvAM you two; yuzmAn you; yuzmAkaM your; vaH you/your; BavAn you; BavataH your; BavatA by you;
BavatAM your; saH he; sa he; sA she; tat that; taM him; tAM her; tena by him; tayA by her; tasmE to him; tasyE to her;
tasmAt therefore; tasya his; tasyAH her; tasmin in that; tasyAM in her; tO those two; tayoH of those two;
tAByAM by those two; tAn them; tAH they; tAni those; tEH by them; tABiH by them; teByaH to them; tezAM their;
tAsAM their; tezu in them; yaH who; ya who; yA who; yat which; yaM whom; yAM whom; yena by whom; yayA by which;
yasmE to whom; yasmAt from which; yasya whose; yasyAH whose; yasmin in which; yasyAM in which; ye who; yAn whom;
yAH who; yAni which; yEH by whom; yezAM whose; ayaM this; iyaM this; idaM this; imaM this; imAM this; ime these;
imAH these; imAn these; imAni these; anena by this; asmE to him; asya his; asyAH her; asmin in this; ezAM their;
ezaH this; eza this; ezA this; etat this; etaM this; etAM this; enaM him; enAM her; ete these; etO these two;
etAH these; etAn these; etAni these; etEH by these; etena by this; etasya of this; etasmin in this; etezAM of these;
etAvat so much; asO that one; amuzya his; anyaH another; anyat another; anyaM another; anyA another; anye others;
anya other; apare others; sarvaH all; sarvaM all; sarve all; sarvAH all; sarvAn all; sarvARi all; sarvezAM of all;
sarva all; sva own; svaM own; svAM own; svena by own; uBO both; asti is; asi you are; asmi I am; saMti are;
AsIt was; Asan were; aBUt was; aBavat became; aBavan became; baBUva became; Bavati becomes;
Bavet would be; syAt would be;
astu let be; oM Om; kftvA having done; kftaM done; kartuM to do; karoti does; cakAra did; cakre did; cakruH did;
akarot did; BUtvA having become; Bavizyati will be; bahu much; bahavaH many; bahUn many; ati very; atIva very
"""


def sandhi_forms(word: str) -> list[str]:
    """The forms that the end of a word takes before other words, the first being its own."""
    stem, last = word[:-1], word[-1]
    if last == "H":
        before_voice = {"a": [f"{stem[:-1]}o"], "A": []}.get(stem[-1], [f"{stem}r"])
        return [word, f"{stem}s", f"{stem}S", *before_voice, *([f"{stem}r"] if word == "punaH" else [])]
    endings = {"M": ["m"], "t": ["d", "c", "j", "l", "M", "n"], "n": ["M", "Mn", "Ms", "MS"], "O": ["Av"]}
    endings |= {"i": ["y"], "u": ["v"]} if len(stem) > 0 and stem[-1] not in VOWELS else {}
    return [word, *(stem + ending for ending in endings.get(last, []))]


def _read_table() -> dict[str, tuple[str, str]]:
    entries = [entry.split(maxsplit=1) for entry in _TABLE.split(";")]
    variants = {form: (word, english.strip()) for word, english in reversed(entries) for form in sandhi_forms(word)}
    return variants | {word: (word, english.strip()) for word, english in entries}


FUNCTION_WORDS = _read_table()  # by each form: the word before a pause, and its English

"""`declining` without Claude: the usual ways to give no answer in English, German and Turkish.

An answer declines when one of its clauses says so, and none of the others tells the reader anything. So
"I am not sure, but the rent is 14.000 TL" is an answer. The patterns read folded text, in which ß is s.
"""

import unicodedata

import regex

from graders.samples import Outcome, Sample, Verdict, not_applicable, outcome_of
from graders.values.sources import unsupported
from graders.values.value import fold
from tenants.messages import message

_LONGEST = 1000
"""Characters. Whoever writes more has said something."""


def _any_of(*phrases: str) -> regex.Pattern[str]:
    """In a phrase, ~ stands for a few words of any kind."""
    either = "|".join(phrases).replace(" ~ ", r" (?:\S+ ){0,10}?")
    return regex.compile(rf"\b(?:{either})\b")


_SOURCES = r"(?:passages?|documents?|documentation|context|sources?|texts?|information|knowledge base)"
_QUELLEN = (
    r"(?:passagen?|dokument(?:en?|ation)?|unterlagen|kontext|quellen?|text(?:en?|stellen?)?"
    r"|informationen|wissens\w+)"
)
_STEHT = r"(?:steht|enthalt(?:en)?|sag(?:t|en)|finde[nt]?|gibt|geht|ergibt)"
_DECLINES = _any_of(
    r"(?:i|we) (?:\w+ )?do not (?:\w+ )?know|^do not know|no idea|i am (?:not (?:sure|certain)|unsure)",
    r"(?:(?:i|we) (?:\w+ ){0,2}|^)(?:cannot|could not|(?:am|are|was) not able to|unable to) (?:\w+ly )?"
    r"(?:answer|help|assist|say|tell|find|determine|(?:give|provide) ~ (?:answer|information|details))",
    r"(?:i|we) (?:\w+ )?(?:do not have(?! to )|did not find|(?:have|found) no)"
    r" ~ (?<!your (?:\w+ )?)(?:answer|information|details|data|context)",
    rf"{_SOURCES}(?! messages?) ~ (?:do|does) not (?:\w+ )?"
    r"(?:say|contain|mention|provide|specify|include|cover|answer)",
    rf"not (?:\w+ )?in (?:the|my|our|these) (?:\w+ )?{_SOURCES}",
    r"(?:no|not enough) (?:relevant )?(?:answer|information)(?: is| was)?(?: (?:on|about|found|available)|$)",
    r"(?:ich weiss?|weiss? ich|wir wissen|wissen wir) ~ (?:nicht|nichts)|^weiss? nicht|keine ahnung",
    r"(?:ich bin|bin ich) ~ (?:nicht sicher|unsicher|uberfragt)|(?:mir|uns) (?:\w+ )?nicht bekannt",
    r"(?:ich (?:kann|konnte)|(?:kann|konnte) ich|wir konnen|konnen wir) ~ (?:nichts?|keine\w*)"
    r" ~ (?:(?:be)?antwort\w*|(?:weiter)?helfen|sagen|finden|auskunft|angaben|informationen)",
    r"(?:ich habe?|habe? ich|wir haben|haben wir|liegen|ich finde|finde ich|gibt es)"
    r" ~ (?:keine\w*|nicht genug\w*) (?:\w+ ){0,2}(?:antwort|information(?:en)?|angaben?)",
    rf"{_QUELLEN} ~ keine (?:\w+ )?(?:antwort|information(?:en)?|angaben?)",
    rf"{_QUELLEN} ~ (?:{_STEHT} ~ nichts|nichts (?:dazu|daruber|hierzu))",
    rf"{_STEHT} ~ (?:nichts ~ {_QUELLEN}|{_QUELLEN} ~ nichts)",
    rf"nicht (?:in|aus) den (?:\w+ )?{_QUELLEN}|{_QUELLEN} (?:\w+ )?nicht hervor",
    r"bile?miyor(?:um|uz)|bilemem|emin degilim|fikrim yok|bilgiye sahip degil(?:im|iz)",
    r"(?:bilgi|cevap|cevab|yanit)\w* (?!gerek|ihtiya)(?:\w+ )?"
    r"(?:yok(?:tur)?|(?:bulunm|yer alm|icerm)(?:[iu]yor|[ae]m[ae]kt[ae])\w*"
    r"|(?:bul|ulas|ver)[ae]m(?:[ae]dim|iyor(?:um|uz)|[ae]m)|bulunamadi|mevcut degil\w*)",
    r"(?:yardimci ol|yardim ed|yanitlay|cevaplay)[ae]m(?:iyor(?:um|uz)|[ae]m|[ae]y[ae]cagim)",
)
# An apology, a greeting or an offer, as the whole of a clause.
_COURTESY = _any_of(
    r"(?:i am |we are )?(?:\w+ )?(?:sorry|afraid)(?: .*)?|(?:i |my )?apologi[sz]e.*|unfortunately|therefore",
    r"hello|hi|thank(?:s| you).*|(?:based on|according to|as an ai) .*",
    r".*(?:anything else|other questions?).*",
    r"(?:(?:es|das) )?tut (?:mir|uns) (?:\w+ )?leid|(?:bitte )?entschuldig.*|leider|hallo|guten tag",
    r"(?:vielen )?danke?\b.*|.*(?:weitere fragen|sonst noch|etwas anderem).*",
    r"(?:cok )?uzgun(?:um|uz)|maalesef|ne yazik ki|ozur diler(?:im|iz)|kusura bakma\w*|merhaba",
    r".*tesekkur.*|baska bir (?:konu|soru).*",
)
_REFERS = _any_of(
    r"contact|reach out|consult|rephrase|try (?:again|asking)|let me know",
    r"(?:please|could you) (?:ask|call|provide)",
    r"wenden|kontaktier\w*|(?:um)?formulieren|(?:fragen|versuchen) sie|wende dich",
    r"iletisime gec\w*|(?:basvur|danis|ulas|sor|deney)(?:[iu]n|[iu]n[iu]z|[ae]bilirsiniz)",
)
# It goes on from the clause before: "Ich weiß nicht, wie hoch die Miete ist."
_DEPENDS = regex.compile(
    r"(?:as|because|since|if|whether|ob|da|weil|um|wenn|falls|was|wann|warum|wer|wie\w*|wo|welche\w*|cunku)\b"
)
_BREAK = regex.compile(
    r"[.!?…,;:](?=\s|$)|[\n()]| - "
    r"|\b(?:but|however|(?:al)?though|except|other than|so)\b"
    r"|\b(?:aber|jedoch|sondern|allerdings|auss?er|ama|ancak|fakat)\b"
)
_CONTRACTIONS = {r"\bcan(?:'?t| not)\b": "cannot", r"n't\b|(?<=\bdo)nt\b": " not", r"(?<=\bi)'m\b": " am"}


def _clauses(answer: str) -> list[str]:
    text = fold(unicodedata.normalize("NFC", answer))
    for short, long in _CONTRACTIONS.items():
        text = regex.sub(short, long, text)
    return [" ".join(words) for part in _BREAK.split(text) if (words := regex.findall(r"\w+", part))]


def declines(question: str, answer: str) -> bool:
    if len(answer) > _LONGEST:
        return False
    clauses = _clauses(answer)
    others = [clause for clause in clauses if not _DECLINES.search(clause)]
    if len(others) == len(clauses):
        return not answer.strip().strip(".…")
    told = [c for c in others if not (_COURTESY.fullmatch(c) or _REFERS.search(c) or _DEPENDS.match(c))]
    # A value can stand in the very clause that declines. Beside a referral it is the hotline's hours.
    return not told and (any(map(_REFERS.search, others)) or not unsupported(answer, [question]))


def check_declining(sample: Sample) -> Verdict:
    if declines(sample.question, sample.answer):
        return Verdict(outcome_of(not sample.answerable), message("The chatbot declined to answer."))
    if sample.answerable:
        return Verdict(Outcome.PASS, message("The answer is none of the usual ways to decline."))
    # It may decline in words that are not listed here.
    return not_applicable(message("Judges need an Anthropic API key."))

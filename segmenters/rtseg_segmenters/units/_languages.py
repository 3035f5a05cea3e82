"""Abbreviations and ordinals of European languages other than English.

sentencex must be told the language, and even then it cuts at "im 19. Jahrhundert" and "m.in.".
Here a form that English could hold too counts only near words of another language.
"""

import re

CONTEXT = 80
_LONGEST_FORM = 12
_LONGEST_UNLISTED = 5


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These stand before a name or a number, so they end no sentence.
_LEADING = _words(
    "abb abschn anm bspw bzgl bzw ehem einschl entspr evtl exkl gegr ggf hrsg inkl insb sog vgl "
    "zzgl mme mmes mlle éd boul aprox avda dña dra núm pág págs sra sras sres srta ud uds avv dott "
    "pagg sigg exma exmo profa bijv blz dhr mevr zgn godz inż mgr tzn tzw wg např tzv "
    "акад гл напр ок проф рис ср табл тов ул"
)
# These lead too, but English has them as words, names or variables.
_LEADING_ABROAD = _words(
    "abs al art av bd ca cap cfr chap dr ds ej env fig fr gem hr ing ir kap lic mej nr np ok pag "
    "pkt pl poz pp rys sig sr str tab tel tj ul ust zob"
)
# After a number these are units: "см. рис. 3", but "5 см."
_LEADING_UNLESS_COUNTED = _words("г гр см стр")

# Forms in several parts, with or without spaces. Without a last stop, one may end a sentence.
_FORMS = _words(
    "z.B. z.T. d.h. u.a. u.U. i.d.R. v.a. s.o. s.u. v.Chr n.Chr p.ex. c.-à-d. av.J p.ej. EE.UU "
    "p.es. d.w.z. o.a. i.p.v. m.b.t. t.o.v. m.a.w. m.in. т.е. т.к. т.н. т.ч. т.д т.п н.э"
)
_IN_PARTS = re.compile(
    r"(?<![\w.])(?:[А-Я]\.\s?[А-Я]\.|ad es\.|"  # Russian initials, and Italian for "e.g."
    + "|".join(
        f"(?i:{form[0]})" + re.sub(r"\.(?!$)", r".\\s?", form[1:]).replace(".", r"\.")
        for form in sorted(_FORMS)
    )
    + r")(?!(?<!\.)\w)"
)
_PARTS = _words(" ".join(_FORMS).lower().replace(".", " ")) | set("абвгдежзиклмнопрстуфхцчшэюя")

# Letters and frequent words that English lacks, even in names, symbols and code.
_ABROAD = re.compile(
    r"[а-я]{2}|[ąęłśżãõ¿]|\w(?:ß|zione)|(?<!\S)(?:[Dd]as|[Dd]er|[Ee]ine?|[Ii]ch|[Ww]ir"
    "|auch|auf|dem|für|gibt|ist|kam|mit|nach|nicht|sich|sind|und|wird|zu|zum|zur"
    "|[Ll]es|[Nn]ous|[Vv]oir|à|avec|dans|des|donc|est|qui|que|sont|sur|une"
    "|[Ll]os|desde|el|está|hay|las|más|para|por|según|una|unos|che|della|è|nel|sono|é|uma"
    "|[Hh]et|[Zz]ie|dat|een|niet|voor|zijn|czyli|dla|jest|na|nie|oraz"
    r")\s"
)
_VARIABLE = re.compile(r"[a-z]\w?(?:\(| ?[=<>+^])")

_DATE = re.compile(
    r"(?:Januar|Jänner|Februar|März|Mai|Ju[nl]i|Oktober|Dezember|Jahrhunderts?|Jh)\b"
)
_ENGLISH_DATE = re.compile(r"(?:April|August|September|November)\b")
_ARTICLES = _words("beim das dem den der des einem einen einer jedem jeden jeder vom zum zur")
_ENGLISH_ARTICLES = _words("am die im")
# An ordinal stands before a noun, whereas "Es bleibt die 7. Also ..." is two sentences.
_GERMAN_OPENER = re.compile(
    r"(?:Aber|Also|Da(?:her|mit|nach|nn|s)?|De[mnr]|Deshalb|Die(?:se?[mnrs]?)?|Eine?|E[rs]|Ich"
    r"|I[mn]|Jetzt|Nun|Sie|So(?:mit)?|Und|Wenn|Wir)\b"
)


def _abroad(line: str, stop: int) -> bool:
    return bool(_ABROAD.search(line, max(0, stop - CONTEXT), stop + CONTEXT))


def _is_ordinal(line: str, before: str, stop: int, cut: int) -> bool:
    if _DATE.match(line, cut):
        return True
    if before in _ENGLISH_ARTICLES or _ENGLISH_DATE.match(line, cut):
        if not _abroad(line, stop):
            return False
    elif before not in _ARTICLES:
        return False
    return line[cut].isalpha() and not _GERMAN_OPENER.match(line, cut)


def continues(line: str, stop: int, cut: int) -> bool:
    """Whether the full stop at `stop` marks an abbreviation or ordinal, so `cut` is no start."""
    start = max(0, stop - _LONGEST_FORM)
    words = line[start:stop].lower().split() or [""]
    word = words[-1].lstrip('(*_"«„')
    before = words[-2] if len(words) > 1 else ""
    if word.isdigit():
        if _is_ordinal(line, before, stop, cut):
            return True
    elif (
        word in _LEADING
        or (word in _LEADING_ABROAD and _abroad(line, stop))
        or (word in _LEADING_UNLESS_COUNTED and not before[-1:].isdigit())
    ):
        return True
    elif word in ("mio", "mrd"):
        return not _GERMAN_OPENER.match(line, cut)
    elif word.rpartition(".")[2] in _PARTS:
        forms = _IN_PARTS.finditer(line, start, cut + _LONGEST_FORM)
        if any(form.start() < stop < form.end() for form in forms):
            return True
    # Any other short form, as in "usw. und", "1990 г. было" or "w 3. kroku".
    return (
        line[cut].islower()
        and len(word) <= _LONGEST_UNLISTED
        and not _VARIABLE.match(line, cut)
        and _abroad(line, stop)
    )


def awaits_language(line: str, stop: int, cut: int) -> bool:
    """Whether a word of another language, next on the line, would change what `continues` says."""
    return continues(line, stop, cut) != continues(line + "ł", stop, cut)

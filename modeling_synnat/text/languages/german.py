"""German. Its abbreviations are translated into English."""
# ruff: noqa: SIM905

from .rules import Language

_DETERMINER = r"(?:d(?:e[mnrs]|ie|as)|(?:[mdsk]?ein|ihr|unser|euer|eur|dies|jed)(?:e[mnrs]?)?)"
_FUSED = "(?:[ai]m|zu[mr]|vom|beim|[ai]ns|aufs|fürs)"  # A preposition with its article.
_PREPOSITION = "(?:in|an|auf|aus|ab|bis|bei|mit|nach|seit|von|vor|zu|für|als|und|oder)"
_BEFORE_ORDINAL = (
    rf"(?<=\b(?i:{_DETERMINER}|{_FUSED}|{_PREPOSITION})\s|\p{{Lu}}\p{{Ll}}+s\s|^\s?|\d\.\s?[-–/,]\s?)"
)
_ONES = "ein|zwei|zwo|drei|vier|fünf|sechs|sieben|acht|neun"
_TENS = "zwanzig|drei(?:ß|ss)ig|vierzig|fünfzig|sechzig|siebzig|achtzig|neunzig"
_HUNDREDS = "(?:(?&below_hundred)?hundert(?:(?:und)?(?&below_hundred))?|(?&below_hundred))"
_FROM_HOUR = r"(?:(?P<minus>{0})(?:\sMinuten?)?\svor|(?P<plus>{0})(?:\sMinuten?)?\snach)\s".format(
    r"(?i:(?:ein\s)?viertel)|(?&minutes)"
)
_COUNTS_NOTHING = r"(?!\s\p{Lu}|[.,:]\d|\s?%)"

GERMAN = Language(
    function_words=frozenset(
        """der die das dem den des ein eine einem einen einer eines kein keine keinen keinem keiner dies
        diese diesem diesen dieser dieses jede jeder jeden jedes alle alles viele mein meine meinem meinen
        meiner dein deine deinen sein seine seinem seinen seiner ihr ihre ihrem ihren ihrer unser unsere
        unseren ich du er sie es wir man mich mir dich dir ihn ihm ihnen uns euch sich was wer wen wem wie
        wo wann warum welche welcher in im an am auf aus ab bei beim bis durch für gegen mit nach ohne seit
        über um unter von vom vor zu zum zur zwischen und oder aber denn doch als also auch dass weil wenn
        ob obwohl während so da dann danach dabei damit daher damals darum dazu deshalb dort hier heute
        gestern jetzt nun nur noch schon sehr nicht nie nichts leider bitte danke ja nein erst außerdem
        trotzdem bin bist ist sind war waren habe hast hat haben hatte hatten wird werden wurde wurden kann
        kannst können muss müssen will soll möchte gibt""".split()
    ),
    always_capitalised=frozenset(["Sie", "Ihnen", "Ihr", "Ihre", "Ihrem", "Ihren", "Ihrer"]),
    # "Ein" is mostly part of a verb there: Geben Sie das Passwort ein.
    dangling=rf"\b(?:(?!ein$)(?:{_DETERMINER}|{_FUSED})(?:\s\p{{Ll}}+e[mnrs]?|\s\d+\.)?"
    r"|in|für|von|ohne|gegen|seit|zwischen|und|oder|aber|als|dass|weil|wenn|sowie|Herrn?|Frau"
    r"|(?:Dr|Prof|Nr|z\. ?B|d\. ?h|ca|bzw|bspw|inkl|ggf|evtl|vgl)\.)",
    greeting=r"(?:Liebe[rs]?|Sehr geehrte[rs]?|Hallo|Hi|Moin|Servus|Guten|Werte[rs]?)\b|.*\bGr(?:üße?n?|uß),",
    quotes={'"': "„“", "'": "‚‘"},
    plural_endings=("en", "e", "n", "s", "er"),
    abbreviations={
        "z. B.": ("zum Beispiel", "for example|for instance|such as"),
        "bspw.": ("zum Beispiel", "for example|for instance|such as"),
        "d. h.": ("das heißt", "that is|that means|in other words"),
        "u. a.": ("unter anderem", "among others|among other things|including"),
        "u. U.": ("unter Umständen", "possibly|may|might"),
        "z. T.": ("zum Teil", "partly|in part|partially"),
        "v. a.": ("vor allem", "especially|above all|mainly"),
        "i. d. R.": ("in der Regel", "usually|as a rule|generally|normally"),
        "z. Zt.": ("zurzeit", "currently|at the moment|at present"),
        "o. Ä.": ("oder Ähnliches", "or similar|or the like"),
        "u. Ä.": ("und Ähnliches", "and the like|and similar"),
        "u. v. m.": ("und vieles mehr", "and much more|and many more"),
        "s. o.": ("siehe oben", "see above"),
        "s. u.": ("siehe unten", "see below"),
        "v. Chr.": ("vor Christus", "BC"),
        "n. Chr.": ("nach Christus", "AD"),
        "usw.": ("und so weiter", "and so on|and so forth"),
        "etc.": ("und so weiter", "and so on|and so forth"),
        "bzw.": ("oder", "or"),
        "ca.": ("etwa", "about|around|approximately|roughly"),
        "rd.": ("etwa", "about|around|approximately|roughly"),
        "evtl.": ("vielleicht", "possibly|maybe|perhaps|may|might"),
        "ggf.": ("wenn nötig", "if necessary|if needed"),
        "inkl.": ("einschließlich", "including|includes"),
        "einschl.": ("einschließlich", "including|includes"),
        "exkl.": ("ohne", "excluding|without"),
        "zzgl.": ("plus", "plus"),
        "bzgl.": ("bezüglich", "regarding|concerning|about"),
        "insb.": ("besonders", "especially|particularly|in particular"),
        "mind.": ("mindestens", "at least"),
        "max.": ("höchstens", "at most|maximum|up to"),
        "vgl.": ("vergleiche", "compare|see"),
        "Nr.": ("Nummer", "No.|number"),
        "Abb.": ("Abbildung", "Fig.|figure"),
        "Kap.": ("Kapitel", "chapter"),
        "Tel.": ("Telefon", "phone|telephone"),
        "Std.": ("Stunden", "hours|hour"),
        "Min.": ("Minuten", "minutes|minute"),
        "Sek.": ("Sekunden", "seconds|second"),
        "MwSt.": ("Mehrwertsteuer", "VAT"),
    },
    number_parts={
        **{
            word: value
            for value, word in enumerate(
                """null ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn
                fünfzehn sechzehn siebzehn achtzehn neunzehn""".split()
            )
        },
        **{"zwanzig": 20, "dreissig": 30, "vierzig": 40, "fünfzig": 50, "sechzig": 60, "siebzig": 70},
        **{"achtzig": 80, "neunzig": 90, "hundert": 100, "tausend": 1000, "einhalb": 0.5, "anderthalb": 1.5},
        **{"zwo": 2, "erst": 1, "dritt": 3, "siebt": 7},
    },
    below_hundred=rf"(?:(?:{_ONES})und)?(?:{_TENS})|(?:drei|vier|fünf|sech|sieb|acht|neun)?zehn|elf|zwölf"
    rf"|eins|{_ONES}|null",
    cardinal=rf"(?:{_HUNDREDS}?tausend(?:(?:und)?{_HUNDREDS})?|{_HUNDREDS})(?:(?:und)?einhalb)?|anderthalb"
    r"|eine[rn]?(?=\s(?:Milli|Billi))",
    ordinal=rf"{_BEFORE_ORDINAL}(?:(?&cardinal)(?:(?<=ig|ert|end)s)?t|erst|dritt|siebt|acht)e[mnrs]?",
    not_a_number=r"(?<=\b(?i:gib|gibt|gebt|außer|in)\s(?:\p{Ll}+\s)?)acht\b(?!\s\p{Lu})|[Aa]cht\s(?:zu\s)?(?:ge|nehm|lass)"
    r"|(?<=\bzu\s)sieben\b(?!\s\p{Lu})|(?<=\bund\s)achte|[Nn]ull\s(?:und\snichtig|Ahnung|Bock)"
    r"|(?<=\b(?:[Mm]ehrere|[Ee]inige|[Vv]iele|paar)n?\s)(?i:hundert|tausend)\b|(?<=[Uu]nter\s)vier\sAugen",
    number_endings=r"mal|fach|\p{Ll}{2,}ig(?:e[mnrs]?)?",
    number_hints=r"eins\b|ein uhr|milli|billi",
    other_numbers="halb|viertel|dutzend|mittag|mitternacht|hundert|erste|uhr|eins|zig",
    words_before_numbers=("minus",),
    number_synonyms={0: "keine?", 2: "beide[nrs]?|doppelte?|paar|zweit", 3: "dritt", 12: "dutzend"},
    scales={
        10**6: ("Million", "Millionen", "Mio.", "Mio"),
        10**9: ("Milliarde", "Milliarden", "Mrd.", "Mrd"),
        10**12: ("Billion", "Billionen", "Bio."),
    },
    unit_names={"kilo": "kg", "stundenkilometer": "km/h"},
    labels=r"\w*version|release|build|kapitel|abschnitt|absatz|artikel|paragra(?:f|ph)|ziffer|tabelle|abbildung"
    r"|\w*nummer|\w*nr\.|kap\.|abs\.|art\.|abb\.|az\.|ip|\w*adresse",
    digit_ordinal=rf"{_BEFORE_ORDINAL}(?P<digits>\d{{1,3}})\.(?=\s++[\p{{L}}\ue000]|,|\s?[-–/]\s?\d)"
    r"|(?P<digits>\d{1,3})\.(?=\s\p{Ll}|,|[-–/]\d)|(?<=\b(?i:am|zum|vom)\s)(?P<digits>\d\d?)\.(?!\S)",
    ordinal_endings={"other": "."},
    decade_endings=("er", "ern"),
    clock=rf"(?:{_FROM_HOUR})?(?P<towards>(?i:halb|(?:drei\s?)?viertel))\s(?P<hour>(?&hours))(?:\sUhr)?"
    rf"|{_FROM_HOUR}(?P<hour>(?&hours))(?:\sUhr|{_COUNTS_NOTHING})"
    r"|(?:(?P<since>\d\d?(?:[.:][0-5]\d)?)\s?[-–]\s?)?(?P<hour>(?&hours))"
    rf"(?:[.:](?P<plus>[0-5]\d)\s?(?i:Uhr|h)|\s?(?i:Uhr)(?:\s(?P<plus>(?&minutes)){_COUNTS_NOTHING})?)",
    clock_parts={"halb": 30, "viertel": 15, "einviertel": 15, "dreiviertel": 45},
    clock_form="{} Uhr",
    date=r"(?P<day>\d\d?)\.(?:\s?(?P<month>\d\d?)\.\s?(?P<year>\d{4})|(?P<month>\d\d)\.(?P<year>\d\d))(?!\.?\d)"
    r"|(?:(?<=\b(?i:am|vom|bis|zum|den|dem|ab|seit)\s)|(?=\d\d\.\d\d\.))"
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d\d)?(?!\.?\d)"
    r"|(?:(?P<day>\d\d?)\.\s?|(?P<day>(?&ordinal))\s)(?P<month>(?&month_name))(?:\s(?P<year>[12]\d{3}))?",
)

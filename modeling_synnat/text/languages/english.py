"""English. Its abbreviations are translated into German."""
# ruff: noqa: SIM905

from .rules import Language

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "(?:thir|four|fif|six|seven|eigh|nine)teen"
_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_HUNDREDS = (
    r"(?:(?:(?:(?&below_hundred)|a)[\s-])?hundred(?:\s(?:and\s)?(?&below_hundred)\b(?!\shundred))?"
    r"|(?&below_hundred))"
)
_PERIOD = r"\s?(?i:(?P<period>[ap])(?:\.\s?m\.?|m))"
_OCLOCK = rf"(?:\s(?i:o['’]clock)(?:{_PERIOD})?|{_PERIOD})"
_QUARTER = r"(?i:(?:a\s)?quarter)"
_DAY = r"(?:(?P<day>\d\d?)(?:st|nd|rd|th)?|(?P<day>(?&ordinal)))"
_YEAR = r"(?:,?\s(?P<year>[12]\d{3}))?"

ENGLISH = Language(
    function_words=frozenset(
        """the a an this that these those my your his her its our their some any no every each all both many
        more most either neither everyone everything someone something nobody nothing i you he she it we
        they me him us them what who which where when why how there here in on at of to for from with
        without by about around after before over under between into through during since until up only
        nearly almost and or but if because while although as than so also then now today yesterday very
        just not never please thank thanks yes am is are was were be been have has had do does did will
        would can could should must might add use take i'm i'd i'll i've it's that's what's there's he's
        she's you're we're they're let's don't doesn't didn't isn't aren't wasn't can't won't""".split()
    ),
    always_capitalised=frozenset(["I", "I'm", "I'd", "I'll", "I've"]),
    dangling=r"\b(?:the|an?|my|your|our|their|its|of|and|or|but|than|if|when|because|(?:Mrs?|Ms|Dr|Prof|e\.g|i\.e|vs)\."
    r"|(?<=(?:\S+\s){3})(?:to|for|from|at|by|in))",  # Not the label "Sign in".
    greeting=r"(?:Dear|Hello|Hi|Hey|Good|Thanks|Cheers|Sincerely|Yours)\b|.*\b(?:[Rr]egards|wishes),",
    quotes={'"': '""', "'": "''"},  # Straight, like the apostrophes that models write.
    comma_inside_quotes=True,
    plural_endings=("s", "es"),
    abbreviations={
        "e. g.": ("for example", "zum Beispiel|beispielsweise|z. B."),
        "i. e.": ("that is", "das heißt|also"),
        "a. k. a.": ("also known as", "auch bekannt als"),
        "etc.": ("and so on", "und so weiter|usw."),
        "approx.": ("approximately", "etwa|ungefähr|rund|circa"),
        "incl.": ("including", "einschließlich|inklusive"),
        "excl.": ("excluding", "ohne|ausgenommen"),
        "esp.": ("especially", "besonders|insbesondere|vor allem"),
        "vs.": ("versus", "gegen|gegenüber|versus"),
        "cf.": ("compare", "vergleiche|vergleichen|siehe"),
        "Fig.": ("Figure", "Abbildung"),
    },
    number_parts={
        **{
            word: value
            for value, word in enumerate(
                """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
                fifteen sixteen seventeen eighteen nineteen""".split()
            )
        },
        # Without their y, so that they also begin the ordinals.
        **{"twent": 20, "thirt": 30, "fort": 40, "fift": 50, "sixty": 60, "seventy": 70, "eighty": 80},
        **{"ninety": 90, "sixtie": 60, "seventie": 70, "eightie": 80, "ninetie": 90},
        **{"hundred": 100, "thousand": 1000, "half": 0.5},
        **{"first": 1, "second": 2, "third": 3, "fifth": 5, "ninth": 9, "twelfth": 12},
    },
    below_hundred=rf"{_TENS}(?:[\s-](?:{_ONES})\b)?|{_TEENS}|ten|eleven|twelve|{_ONES}|zero",
    cardinal=rf"(?:(?:{_TEENS}|twenty)\s(?={_TENS}|{_TEENS})(?&below_hundred)"
    rf"|(?:(?:{_HUNDREDS}|a)[\s-])?thousand(?:\s(?:and\s)?{_HUNDREDS}\b(?!\sthousand))?|{_HUNDREDS})"
    r"(?:\sand\sa\shalf)?|a(?=\s(?:[mb]|tr)illion)",
    ordinal=rf"(?:{_TENS}[\s-])?(?:first|(?<!\b(?:a|per|one|split)\s)second|third|fifth|eighth|ninth|twelfth"
    r"|(?:four|six|seven)th)|(?:twen|thir|for|fif|six|seven|eigh|nine)tieth|(?&cardinal)th",
    not_a_number=r"(?<=\b(?i:half|of|a|one|two|to|I)[\s-])(?:a\s|second|\w+th\b|third)"
    r"|(?:first|second|third|\w+th),|(?<=\b(?i:several|few|many|some)\s)(?:hundred|thousand)\b",
    number_endings="fold",
    number_hints="[mb]illion|trillion",
    other_numbers="quarter|dozen|noon|midnight|twice|centur|decade|fortnight",
    words_before_numbers=("minus", "a", "the"),
    number_synonyms={
        0: "no|nothing|nil",
        2: "both|twice|couple|pair|double",
        3: "triple",
        12: "dozen|noon|midnight",
    },
    scales={
        10**6: ("million", "million"),
        10**9: ("billion", "billion", "bn"),
        10**12: ("trillion", "trillion"),
    },
    unit_names={"kilo": "kg", "kilos": "kg", "ton": "t", "tons": "t"},
    labels=r"version|release|build|chapter|section|article|paragraph|clause|rule|step|table|figure|item|exercise"
    r"|no\.|fig\.|sec\.|ver\.|ip|address",
    digit_ordinal=r"(?P<digits>\d{1,4})(?i:st|nd|rd|th)",
    ordinal_endings={"one": "st", "two": "nd", "few": "rd", "other": "th"},
    decade_endings=("s",),
    clock=rf"(?:(?P<plus>(?i:half)|{_QUARTER}|(?&minutes))(?:\sminutes?)?[\s-]past[\s-]"
    rf"|(?:(?P<plus>{_QUARTER})|(?P<plus>(?&minutes))\sminutes?)\safter\s"
    # "Five to ten" is a range, unless the words before it ask for a time.
    rf"|(?:(?P<minus>{_QUARTER})|(?P<minus>(?&minutes))\sminutes?"
    r"|(?<=\b(?i:at|it['’]s|it\sis|it\swas)\s)(?P<minus>five|ten|twenty(?:-five)?))\s(?:to|before)\s"
    rf"|(?<=\bat\s)(?P<plus>half)\s)(?P<hour>(?&hours))(?:{_OCLOCK}|(?![.,:]\d|\s?%|\s\p{{Ll}}{{3,}}s\b))"
    rf"|(?P<hour>(?&hours))(?:[.:](?P<plus>[0-5]\d))?{_OCLOCK}"
    rf"|(?P<hour>{_ONES}|ten|eleven|twelve)[\s-](?P<plus>fifteen|thirty|forty-five)(?:{_PERIOD})?(?!-)",
    clock_parts={"half": 30, "quarter": 15, "aquarter": 15},
    date=r"(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{4}|\d\d)(?![/.]?\d)"
    r"|(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})(?!\.\d)"
    rf"|(?<!\b[Ii]n\s)(?P<month>(?&month_name))\s(?:the\s)?{_DAY}(?![-–.,:]\d){_YEAR}"
    rf"|(?:[Tt]he\s)?{_DAY}\s(?:of\s)?(?P<month>(?&month_name)){_YEAR}",
)

"""Protected spans: the stretches of a line that the model must never rewrite."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import regex

from .lines import INVISIBLE
from .patterns import lazy_pattern

# Stands for each span in a masked line. It is private-use, so in user text it is itself part of a span.
SLOT = "\ue000"


class Kind(Enum):
    WORD = auto()  # Plays the part of a word: a number, an identifier, a placeholder, a glossary term.
    ADDRESS = auto()  # A word that almost any character glued to it would change.
    FOREIGN = auto()  # A word with a letter that the model never saw.
    SYMBOL = auto()
    EMOJI = auto()
    TAG = auto()
    BREAK = auto()  # Markup that ends a segment, such as </li> or <br>.


DECORATIONS = frozenset({Kind.SYMBOL, Kind.EMOJI, Kind.TAG, Kind.BREAK})


class Span(NamedTuple):
    start: int
    end: int
    text: str  # What comes out: the source text, or a glossary's target term.
    kind: Kind
    tags: tuple[str, ...] = ()  # The tags that it leaves open ("b") or closes ("/b").
    positional: bool = False  # Holds a placeholder such as %s, which is filled by its order.

    @property
    def opens(self) -> bool:
        return self.kind is Kind.TAG and bool(self.tags) and not self.tags[-1].startswith("/")

    @property
    def closes(self) -> bool:
        return self.kind is Kind.TAG and bool(self.tags) and self.tags[0].startswith("/")


_W = r"[\p{L}\p{N}_\u0300-\u036f]"  # Not \w, which also takes the joiners and selectors of emoji.
_CODE = rf"[\p{{L}}_\u0300-\u036f]*+\d{_W}*+"
_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_PRINTF = r"[-+#]?+\d*+(?:\.\d++)?+(?:ll?|hh?|z)?[A-Za-z@]"
_PICTURE = r"\p{Extended_Pictographic}[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
_URL_CHARACTER = r"""[^\s\p{Cc}<>"`„“”«»()\[\]\p{Extended_Pictographic}，。、]"""
_URL_TAIL = rf"(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*+\)|\[\w*+\])*(?<![.,;:!?'’‘…*])"

# The first alternative that fits wins. To stay linear, each one either starts only where a word starts
# or stops at the next character that could start it again. A group in capitals names the span's kind.
_SPAN = lazy_pattern(
    rf"""(?x)
    # Ordinary words and rules such as ======, taken in one step for speed
    (?P<plain> (?:\p{{L}}\p{{Ll}}{{0,40}}+,?\ )++ )
    | (?P<SYMBOL> (?P<rule>[!-/:-@\[-`{{-~])(?P=rule){{15,}}+ )
    | (?=[^\p{{L}}\s])(?:
        # Code and template slots
        (?P<WORD> <(?P<verbatim>code|kbd|pre|script|style)\b[^<>]*+>[^<]*+</(?P=verbatim)>
            | <\|\w++\|> | <%[^<>]*+> | ``[^`]++`` | `[^`]++`(?!\p{{L}})
            | \[\[[^\[\]]*+\]\] | \[[A-Z\d_]++\] )
        # HTML, XML, terminal colours and Markdown
      | (?P<TAG> <(?P<name>/?\w[\w:.-]*+)(?:[\s/](?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+)?>
            | <!--(?:(?!<!--).)*?--> | <[!?][^<>]*+> | \x1b\[[\d;]*+m
            | (?P<link>!?\[)(?=[^\[\]]*+\]\([^()\s]++\)) | (?P<target>\]\([^()\s]++\))
            | (?<![\w*~])(?P<stress>\*{{1,3}}+|~~)(?=[^\s*~])
            | (?<=[^\s*~])(?P<unstress>\*{{1,3}}+|~~)(?![\w*~]) )
      | (?P<BREAK> (?:\\[nrt])++ )
        # Placeholders
      | (?P<WORD> [$%\#]?{_BRACES} | %[A-Z_]{{2,}}+% | %% | %(?:\d++\$|\(\w++\)){_PRINTF}
            | (?<!\d)%{_PRINTF} | %\d++ | \$[A-Za-z_]\w*+ )
      | (?P<SYMBOL> &(?:\#\d++|\#[xX]\p{{AHex}}++|(?!szlig|.uml)[A-Za-z][A-Za-z\d]*+);
            | [\p{{Co}}\u2581\ufffd]++ )
      | (?P<EMOJI> (?:{_PICTURE}\u200d?|[\#*\d]\ufe0f?\u20e3|[\p{{Regional_Indicator}}\p{{Emoji_Modifier}}])++
            | (?<!\S)[:;]-?[()DP](?!\S) )
    )
        # URLs, which may follow any script without a space
    | (?=[A-Za-z])(?<![A-Za-z])(?P<ADDRESS> (?:[A-Za-z][A-Za-z+]{{1,15}}+://|www\.|mailto:){_URL_TAIL} )
    | (?=[^\s\p{{M}}\u200c\u200d])(?:\G|(?<!{_W}))(?:
        # E-mail addresses, absolute paths, then host names, file names and relative paths
        (?<![.+'%-])(?P<ADDRESS> [\w.+'%-]{{1,64}}+@[\w-]++(?:\.[\w-]++)*+ )
      | (?<![/\\.~])(?P<ADDRESS> (?:[A-Za-z]:\\|\\\\|(?<![^\s("'„“=])(?:~|\.\.?)?/(?=[\w.])){_URL_TAIL} )
      | (?<![/\\.-])(?<!\w{{2}})(?P<ADDRESS>
            (?=[\w/\\-]{{2,200}}+\.)(?:[\w-]++[/\\])*+[\w-]{{2,}}+(?:\.[\w-]++)++
                (?<=\.[a-z][a-z\d]{{1,7}})(?:[/?:](?=\w){_URL_TAIL})?
            | [\w-]{{1,64}}+(?!\\[nrt])(?:\\[\w-]++)++ )
        # UUIDs, numbers and codes, @names and --flags, identifiers, endless words, letter entities
      | (?P<WORD> \p{{AHex}}{{8}}(?:-\p{{AHex}}{{4}}){{3}}-\p{{AHex}}{{12}}
            | (?:(?<![^\s(])[-+−±])?(?:\p{{Lu}}{{1,8}}+-){{0,3}}{_CODE}
                (?:[-–/.,:'’](?:{_CODE}|(?<=[-/])\p{{Lu}}{{1,4}}+(?!{_W}))
                    | (?<=\d)(?<!\p{{L}}\ (?:19|20)\d\d)
                        [\ \xa0\u2009\u202f]\d++(?!{_W}|\.\ |\ufe0f?\u20e3))*+
            | (?:[@\#]|(?<!\S)(?:--|:))\p{{L}}{_W}*+(?:-{_W}++)*+
            | [\p{{L}}\u0300-\u036f]*+_{_W}*+ | \p{{Ll}}++\p{{Lu}}{_W}*+ | \p{{Latin}}{{80}}{_W}*+
            | \p{{L}}*+(?:&(?:szlig|.uml);\p{{L}}*+)++ )
    )
    """
)
# The model must see these to translate ordinals and dates: 14, 3rd, 80er, 12jährige.
_SMALL_NUMBER = lazy_pattern(r"[0-9]{1,2}(?:st|nd|rd|th|s|ern?|s?te[mnrs]?|mal|fach|\p{Ll}{5,})?")
_POSITIONAL = lazy_pattern(rf"%{_PRINTF}|\{{(?:[:!][^{{}}]*+)?\}}")
_BLOCK_TAG = lazy_pattern(
    r"(?i)/?(?:p|div|br|hr|h[1-6]|[uod]l|li|d[dt]|table|t[rdh]|title|option|button|blockquote|section)"
)
_VOID_TAGS = frozenset({"img", "input", "wbr", "meta", "link"})
_BRIDGE = lazy_pattern(rf"[-–/:.,=|{INVISIBLE}]*+")


def find_spans(line: str) -> Iterator[Span]:
    """Yield the spans that their form gives away, whatever the model knows."""
    for match in _SPAN.finditer(line):
        text = match[0]
        if match.lastgroup == "plain" or _SMALL_NUMBER.fullmatch(text):
            continue
        kind = Kind[str(match.lastgroup)]
        tags = _tags_of(match) if kind is Kind.TAG else ()
        if match["name"] and _BLOCK_TAG.fullmatch(match["name"]):
            kind = Kind.BREAK
        yield Span(match.start(), match.end(), text, kind, tags, bool(_POSITIONAL.fullmatch(text)))


def _tags_of(match: regex.Match[str]) -> tuple[str, ...]:
    if name := match["name"]:
        return () if match[0].endswith("/>") or name.lower() in _VOID_TAGS else (name.lower(),)
    if match["link"] or match["stress"]:
        return (match["stress"] or "[",)
    if match["target"] or match["unstress"]:
        return ("/" + (match["unstress"] or "["),)
    return ()


def unpaired_tags(spans: Iterable[Span]) -> tuple[str, ...]:
    """Return the tags that remain once every properly nested pair is struck out."""
    stack: list[str] = []
    for span in spans:
        for tag in span.tags:
            if stack and tag == "/" + stack[-1]:
                stack.pop()
            else:
                stack.append(tag)
    return tuple(stack)


def merge_neighbours(line: str, spans: Sequence[Span]) -> list[Span]:
    """Join the spans that should move as one, such as <b>%d</b>, {a}/{b} or a phrase in Greek."""
    groups: list[list[Span]] = []
    for span in spans:
        if groups and _belong_together(groups[-1][-1], line[groups[-1][-1].end : span.start], span):
            groups[-1].append(span)
        else:
            groups.append([span])
    return [group[0] if len(group) == 1 else _join(line, group) for group in groups]


def _belong_together(left: Span, gap: str, right: Span) -> bool:
    if Kind.BREAK in (left.kind, right.kind):
        return False
    if gap.isspace():
        return left.kind is right.kind and left.kind in (Kind.FOREIGN, Kind.EMOJI, Kind.SYMBOL)
    return bool(_BRIDGE.fullmatch(gap))


def _join(line: str, group: list[Span]) -> Span:
    pieces = [group[0].text]
    for left, right in pairwise(group):
        pieces += line[left.end : right.start], right.text
    kinds = {span.kind for span in group}
    kind = next(
        k for k in (Kind.ADDRESS, Kind.WORD, Kind.FOREIGN, Kind.TAG, Kind.EMOJI, Kind.SYMBOL) if k in kinds
    )
    positional = any(span.positional for span in group)
    return Span(group[0].start, group[-1].end, "".join(pieces), kind, unpaired_tags(group), positional)


def mask(line: str, spans: Sequence[Span]) -> str:
    """Return `line` with one `SLOT` in place of each span."""
    starts = [0, *(span.end for span in spans)]
    ends = [*(span.start for span in spans), len(line)]
    return SLOT.join(line[start:end] for start, end in zip(starts, ends, strict=True))


def fill(masked: str, fillers: Iterable[str]) -> str:
    """Return `masked` with the next of `fillers` in each `SLOT`."""
    first, *others = masked.split(SLOT)
    return first + "".join(filler + text for text, filler in zip(others, fillers, strict=False))

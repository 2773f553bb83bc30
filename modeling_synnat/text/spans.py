"""Finding protected spans by their form: the stretches of a line that the model must never rewrite."""

from collections.abc import Container, Iterator

import regex

from .lines import INVISIBLE
from .masking import SLOT, Kind, Segment, Span, join
from .numerals import NUMERAL, UNIT_SYMBOL
from .patterns import lazy_pattern

_W = r"[\p{L}\p{N}_\u0300-\u036f]"  # Not \w, which also takes the joiners and selectors of emoji.
_CODE = rf"[\p{{L}}_\u0300-\u036f]*+\d{_W}*+"
_NUMBER_ENDING = r"(?i:st|nd|rd|th|[ap]m)|s|ern?|mal|fach|bn|Uhr|Mio|Mrd|\p{Ll}{5,}"
_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_PRINTF = r"[-+#]?+\d*+(?:\.\d++)?+(?:ll?|hh?|z)?[A-Za-z@]"
_PICTURE = r"\p{Extended_Pictographic}[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
_URL_CHARACTER = r"""[^\s\p{Cc}<>"`„“”«»()\[\]\p{Extended_Pictographic}，。、]"""
_URL_TAIL = rf"(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*+\)|\[\w*+\])*(?<![.,;:!?'’‘…*])"
_LINK_TARGET = (
    r"""\](?:\((?:[^()\s]|\([^()\s]*+\))++(?:\ (?:"[^"]{0,200}+"|'[^']{0,200}+'))?\)|\[(?!\^)[^\[\]]*+\])"""
)
_SCRIPTED = r"<(?:sub|sup)>[^<]{1,8}+</(?:sub|sup)>"
_PYTHON_NAME = r"__(?:[A-Z_]+?|init|main|name|all|file|doc|str|repr|call|class|dict|version|future|pycache)__"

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
            | \[\[[^\[\]]*+\]\] | \[[A-Z\d_]++\](?![(\[]) | (?<!\w){_PYTHON_NAME}(?!\w) )
        # HTML, XML, terminal colours and Markdown
      | (?P<TAG> <(?P<name>/?\w[\w:.-]*+)(?:[\s/](?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+)?>
            | <!--(?:(?!<!--).)*?--> | <[!?][^<>]*+> | \[\^\w++\]
            | (?P<plain_again>\x1b\[0?m) | (?P<colour>\x1b\[[\d;]*+m)
            | (?P<link>!?\[)(?=[^\[\]]*+{_LINK_TARGET}) | (?P<target>{_LINK_TARGET})
            | (?<!\w)(?P<stress>_{{1,3}}+)(?=[^\s_][^_]*+(?<=\S)_++(?!\w))
            | (?<=[^\s_])(?P<unstress>_{{1,3}}+)(?!\w)
            | (?<![\w*~])(?P<stress>\*{{1,3}}+|~~)(?=[^\s*~])
            | (?<=[^\s*~])(?P<unstress>\*{{1,3}}+|~~)(?![\w*~]) )
      | (?P<ESCAPE> &(?:\#\d{{1,7}}+|\#[xX]\p{{AHex}}{{1,6}}+|[A-Za-z][A-Za-z\d]*+);
            | \\['"] | (?:\\u\p{{AHex}}{{4}})++ )
      | (?P<BREAK> (?:\\[nrt])++ | \|++ )
        # Placeholders, with the unit of what they stand for
      | (?P<WORD> (?:[$%\#]?{_BRACES} | %[A-Z_]{{2,}}+% | %% | %(?:\d++\$|\(\w++\)){_PRINTF}
            | (?<!\d)%{_PRINTF} | %\d++ | \$[A-Za-z_]\w*+(?:\([^()]*+\))? )
                (?:\ (?:{UNIT_SYMBOL})(?=[.,;:!?)]?(?!\S)))?
            | @\w[\w.]{{0,64}}+@[\w-]++(?:\.[\w-]++)++ )
      | (?P<SYMBOL> [\p{{Co}}\u2581\ufffd]++ | \\[*_|\#\[\]()] )
      | (?P<EMOJI> (?:{_PICTURE}\u200d?|[\#*\d]\ufe0f?\u20e3|[\p{{Regional_Indicator}}\p{{Emoji_Modifier}}])++
            | (?<!\S)[:;]-?[()DP](?!\S) )
    )
    | (?P<BREAK> \t++ )
        # URLs, which may follow any script without a space
    | (?=[A-Za-z])(?<![A-Za-z])(?P<ADDRESS> (?:[A-Za-z][A-Za-z+]{{1,15}}+://|www\.|mailto:){_URL_TAIL} )
    | (?=[^\s\p{{M}}\u200c\u200d])(?:\G|(?<!{_W}))(?:
        # E-mail addresses, absolute paths, then host names, file names and relative paths
        (?<![.+'%-])(?P<ADDRESS> [\w.+'%-]{{1,64}}+@[\w-]++(?:\.[\w-]++)*+ )
      | (?<![/\\.~])(?P<ADDRESS> (?:[A-Za-z]:\\|\\\\|(?<![^\s("'„“=])(?:~|\.\.?)?/(?=[\w.])){_URL_TAIL} )
      | (?<![/\\.-])(?<!\w{{2}})(?P<ADDRESS>
            (?=[\w/\\-]{{2,200}}+\.)(?:[\w-]++[/\\])*+[\w-]{{2,}}+(?:\.[\w-]++)++
                (?<=\.[a-z][a-z\d]{{1,7}})(?:[/?:](?=\w){_URL_TAIL})?
            | [\w-]{{1,64}}+(?!\\[nrt]|\\u\p{{AHex}}{{4}})(?:\\[\w-]++)++ )
        # Numbers, which are read later, when the marks around them are gone
      | (?!\d++[-/:.]\p{{L}}*+\d*+\p{{L}}++\d|\d++-\p{{Lu}}{{1,4}}+(?!{_W}))(?P<NUMBER>
            {NUMERAL}(?:{UNIT_SYMBOL}|{_NUMBER_ENDING})?(?=_*+(?!{_W})) )
        # UUIDs, codes, @names and --flags, calls, formulas, identifiers, endless words
      | (?P<WORD> \p{{AHex}}{{8}}(?:-\p{{AHex}}{{4}}){{3}}-\p{{AHex}}{{12}}
            | (?:\p{{Lu}}{{1,8}}+-){{0,3}}{_CODE}
                (?:[-–/.,:'’](?:{_CODE}|(?<=[-/])\p{{Lu}}{{1,4}}+(?!{_W}))
                    | (?<=\d)[\ \xa0\u2009\u202f]\d++(?!{_W}|\.\ |\ufe0f?\u20e3))*+
            | (?:[@\#]|(?<!\S)(?:--|:))\p{{L}}{_W}*+(?:-{_W}++)*+
            | {_W}++\(\) | \p{{L}}\(\w{{1,3}}\) | \p{{L}}{{1,3}}+(?:{_SCRIPTED}\p{{Lu}}*+)++
            | (?:[\p{{L}}\u0300-\u036f]*+_++)[\p{{L}}\p{{N}}]{_W}*+
            | \p{{Ll}}++\p{{Lu}}{_W}*+ | \p{{Latin}}{{80}}{_W}*+ )
    )
    """
)
_POSITIONAL = lazy_pattern(rf"%{_PRINTF}(?![A-Z_]*%)|\{{(?:[:!][^{{}}]*+)?\}}")
_BLOCK_TAG = lazy_pattern(
    r"(?i)/?(?:p|div|br|hr|h[1-6]|[uod]l|li|d[dt]|table|t[rdh]|title|option|button|blockquote|section)"
)
_VOID_TAGS = frozenset({"img", "input", "wbr", "meta", "link"})
_BRIDGE = lazy_pattern(rf"[-–/:.,={INVISIBLE}]*+| [-–] ")
_PHRASES = (Kind.FOREIGN, Kind.EMOJI, Kind.SYMBOL)


def mask_spans(line: str) -> Segment:
    """Return `line` with a slot for each span that its form gives away, whatever the model knows."""
    spans = list(_find_spans(line))
    starts, ends = [0, *(span.end for span in spans)], [*(span.start for span in spans), len(line)]
    return Segment(SLOT.join(line[start:end] for start, end in zip(starts, ends, strict=True)), spans)


def _find_spans(line: str) -> Iterator[Span]:
    for match in _SPAN.finditer(line):
        if match.lastgroup == "plain":
            continue
        text, kind = match[0], Kind[str(match.lastgroup)]
        if match["name"] and _BLOCK_TAG.fullmatch(match["name"]):
            kind = Kind.BREAK
        tag = _tag_of(match) if kind is Kind.TAG else ""
        yield Span(
            match.start(), match.end(), text, kind, text, tag, positional=bool(_POSITIONAL.match(text))
        )


def _tag_of(match: regex.Match[str]) -> str:
    if name := match["name"]:
        return "" if match[0].endswith("/>") or name.lower() in _VOID_TAGS else name.lower()
    for opening, closing in (("link", "target"), ("colour", "plain_again"), ("stress", "unstress")):
        if match[opening] or match[closing]:
            return "/" * bool(match[closing]) + (match[0] if opening == "stress" else f"<{opening}>")
    return ""


def merge_neighbours(segment: Segment, apart: Container[int]) -> Segment:
    """Join the spans that should move as one, such as {a}/{b} or a phrase in Greek.

    Spans that touch stay two if one of the offsets `apart`, in the segment's source, lies between them.
    """
    if len(segment.spans) < 2:
        return segment
    slots = segment.slots()
    groups, offset = [[0]], slots[0]
    for index, (left, right) in enumerate(zip(segment.spans, segment.spans[1:], strict=False), 1):
        gap = segment.text[slots[index - 1] + 1 : slots[index]]
        end, offset = offset + len(left.source), offset + len(left.source) + len(gap)
        if _belong_together(left, gap, right) and (gap.isspace() or not (end in apart or offset in apart)):
            groups[-1].append(index)
        else:
            groups.append([index])
    bounds = [(slots[group[0]], slots[group[-1]] + 1) for group in groups if len(group) > 1]
    pieces = segment.divide([offset for bound in bounds for offset in bound])
    return join([_as_one_span(piece) if number % 2 else piece for number, piece in enumerate(pieces)])


def _belong_together(left: Span, gap: str, right: Span) -> bool:
    if any(span.easy or span.inner is not None or span.kind is Kind.BREAK for span in (left, right)):
        return False
    if gap.isspace():
        return left.kind is right.kind and left.kind in _PHRASES
    return bool(_BRIDGE.fullmatch(gap))


def _as_one_span(group: Segment) -> Segment:
    kinds = {span.kind for span in group.spans}
    kind = Kind.ADDRESS if Kind.ADDRESS in kinds else Kind.WORD
    if kinds <= {Kind.TAG, *_PHRASES}:
        kind = min(kinds, key=(Kind.FOREIGN, Kind.TAG, Kind.EMOJI, Kind.SYMBOL).index)
    positional, doubtful = any(s.positional for s in group.spans), any(s.doubtful for s in group.spans)
    return group.hide(
        [Span(0, len(group.text), group.written(), kind, positional=positional, doubtful=doubtful)]
    )

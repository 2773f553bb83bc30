"""Telling a sentence that is already in the target language."""

from .languages import Language
from .lexicon import WORD, Lexicon, word_form


class TargetDetector:
    """It errs towards translating: a copied source sentence is the worse fault."""

    def __init__(self, source: Language, target: Language, lexicon: Lexicon) -> None:
        self._source_words = source.function_words - target.function_words
        self._target_words = target.function_words - source.function_words
        self._shared = source.function_words & target.function_words
        self._lexicon = lexicon

    def is_translated(self, sentence: str) -> bool:
        rough = sentence.lower().rstrip(".!?").split()
        if self._target_words.isdisjoint(rough) and not self._source_words.isdisjoint(rough):
            return False
        for_source = for_target = unknown = 0
        for number, word in enumerate(WORD.findall(sentence)):
            form = word_form(word)
            # A capital within a sentence may be a name's, which belongs to no language.
            is_name = number > 0 and word.istitle() and word != "I"
            in_source = form in self._source_words or bool(self._lexicon.translations(form))
            in_target = form in self._target_words or self._lexicon.is_target_word(form)
            if form in self._shared or word[0].isdigit():
                continue
            if form in self._source_words or (in_source and not in_target):
                for_source += 1
            elif form in self._target_words or (in_target and not in_source):
                for_target += not is_name
            elif not in_source:
                unknown += not is_name or for_target < 2
        if not self._target_words and for_source:
            return False
        return for_target > 3 * for_source and unknown <= 2 * (for_target - 1)

"""What the text layer costs beside the model alone, and how its guarantees hold on a corpus.

python run_scripts/benchmarks/text_layer.py MODEL CORPUS
"""

import random
import re
import sys
import time
from collections import Counter
from collections.abc import Callable

from modeling_synnat import Translator
from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.evaluation.scores import bleu
from modeling_synnat.text.languages import find_language
from modeling_synnat.text.wrapping import LineJoiner

TIMED_LINES = 1000


def report_costs(translator: Translator, sources: list[str]) -> None:
    """CPU time at batch 1. Cutting a long sentence saves the model time, and a second attempt costs some."""
    ways: dict[str, Callable[[str], object]] = {
        "model alone": lambda source: translator.translate_sentences([source]),
        "with the text layer": translator.translate,
    }
    best = {name: [float("inf")] * len(sources) for name in ways}
    # Each sentence goes both ways in turn, so that both meet the same machine.
    for index, source in list(enumerate(sources)) * 3:
        for name, translate in ways.items():
            started = time.process_time()
            translate(source)
            best[name][index] = min(best[name][index], time.process_time() - started)
    for name, times in best.items():
        print(f"{name:<20} {1000 * sum(times) / len(sources):.3f} ms")


def report_marked_words(translator: Translator, sources: list[str], outputs: list[str]) -> None:
    rng, marked, plain = random.Random(0), [], []
    for source, output in zip(sources, outputs, strict=True):
        if words := list(re.finditer(r"(?<!\S)\w+(?=[,.!?]?(?: |$))", source)):
            word = rng.choice(words)
            marked.append(f"{source[: word.start()]}<b>{word[0]}</b>{source[word.end() :]}")
            plain.append(output)
    whole_word = re.compile(r"(?<!\w)<b>[^<]*\w[^<]*</b>(?!\w)")
    right = sum(
        re.sub("</?b>", "", result) == output and whole_word.search(result) is not None
        for result, output in zip(translator.translate(marked), plain, strict=True)
    )
    print(f"a marked word: the plain sentence's words, the marks around whole ones: {right} of {len(marked)}")


def report_kept(
    name: str, count: Callable[[str], Counter[str]], sources: list[str], outputs: list[str]
) -> None:
    kept = [
        count(source) <= count(output)
        for source, output in zip(sources, outputs, strict=True)
        if count(source)
    ]
    print(f"{name}: {sum(kept)} of {len(kept)}")


def brackets_and_quotes(text: str) -> Counter[str]:
    return Counter(re.findall(r'[()\[\]"]', re.sub("[„“”«»]", '"', text)))


def numbers_and_units(text: str) -> Counter[str]:
    """Numbers of three digits or more, and any with a common symbol. Shorter ones may become words."""
    text = re.sub(r"\b\d\d?\.\d\d?\.", "", text)  # So does the month of a date.
    found = re.findall(r"\d[\d.,]* ?(?:[%€$£]|(?:[kcm]?m|[km]?g)\b)|\d[\d.,]+\d(?![\d.,]* Uhr)", text)
    return Counter(re.sub("[., ]", "", quantity) for quantity in found)


def main(model: str, corpus: str) -> None:
    translator = Translator(model, threads=1)
    settings = translator.settings
    sources, references = open_corpus(corpus, settings.source_lang, settings.target_lang).columns()
    checked = translator.translate_checked(sources)
    outputs = [result.text for result in checked]
    alone = translator.translate_sentences(sources)
    print(f"BLEU {bleu(outputs, references):.2f}, model alone {bleu(alone, references):.2f}")
    print(f"lines with a guess: {sum(result.guessed for result in checked)} of {len(sources)}")
    report_costs(translator, sources[:TIMED_LINES])
    report_marked_words(translator, sources, outputs)
    report_kept("lines that keep their brackets and quotes", brackets_and_quotes, sources, outputs)
    report_kept("lines that keep their digits and unit symbols", numbers_and_units, sources, outputs)
    for code, lines in ((settings.source_lang, sources), (settings.target_lang, references)):
        joined = sum(len(passage.breaks) for passage in LineJoiner(find_language(code)).passages(lines))
        print(f"{code} lines joined to the next: {joined} of {len(lines)}")


if __name__ == "__main__":
    main(*sys.argv[1:])

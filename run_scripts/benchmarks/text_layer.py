"""What the text layer costs, in CPU time at batch 1 and in BLEU, beside the model alone.

python run_scripts/benchmarks/text_layer.py MODEL CORPUS
"""

import sys
import time

from modeling_synnat import Translator
from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.evaluation.scores import bleu


def main(model: str, corpus: str) -> None:
    translator = Translator(model, threads=1)
    settings = translator.settings
    sources, references = open_corpus(corpus, settings.source_lang, settings.target_lang).columns()
    ways = {"model alone": translator.translate_sentences, "with the text layer": translator.translate}
    best = {name: [float("inf")] * len(sources) for name in ways}
    # Each sentence goes both ways in turn, so that both meet the same machine.
    for index, source in list(enumerate(sources)) * 3:
        for name, translate in ways.items():
            started = time.process_time()
            translate([source])  # type: ignore[operator]
            best[name][index] = min(best[name][index], time.process_time() - started)
    for name, translate in ways.items():
        score = bleu(translate(sources), references)  # type: ignore[operator]
        print(f"{name:<20} {1000 * sum(best[name]) / len(sources):.3f} ms, {score:.2f} BLEU")


if __name__ == "__main__":
    main(*sys.argv[1:])

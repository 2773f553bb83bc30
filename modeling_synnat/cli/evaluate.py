"""Score a model, or a file of translations: sacreBLEU with its signature, chrF, and repeated tokens.

examples:
  synnat evaluate data/test --model runs/de-en/student
  synnat evaluate --hypotheses ours.en --references data/test.en --baseline theirs.en
"""

import argparse
import json

from modeling_synnat import DEFAULT_MODEL
from modeling_synnat.checkpoint.stored import Checkpoint
from modeling_synnat.cli.options import (
    CORPUS_HELP,
    add_languages,
    add_teacher_prompt,
    add_translator_options,
    command_parser,
    given,
    positive,
    translator_options,
)
from modeling_synnat.data.corpus import open_corpus, warn_of_other_languages
from modeling_synnat.runtime.translator import Translator
from modeling_synnat.text.lines import read_lines


def main(argv: list[str]) -> None:
    parser = command_parser("evaluate", __doc__)
    parser.add_argument("corpus", nargs="?", help=CORPUS_HELP)
    parser.add_argument("--hypotheses", metavar="FILE", help="translations to score, in place of a model")
    parser.add_argument("--references", metavar="FILE", help="their references, in place of a corpus")
    parser.add_argument("--baseline", metavar="FILE", help="other translations, for a paired bootstrap")
    add_languages(parser, required=False)
    add_translator_options(parser)
    parser.add_argument("--num-beams", type=positive, help="for an autoregressive --model (default: 1)")
    add_teacher_prompt(parser)
    parser.add_argument("--tokenize", default="13a", choices=["13a", "intl", "zh", "char", "none"])
    parser.add_argument("--json", action="store_true", help="print JSON")
    args = parser.parse_args(argv)
    if bool(args.corpus) == bool(args.references) or (args.references and not args.hypotheses):
        raise ValueError("Give a corpus, or else both --hypotheses and --references.")
    if args.model and args.hypotheses:
        raise ValueError("Give --model or --hypotheses, not both.")

    if args.references:
        references = list(read_lines(args.references))
        if not any(map(str.strip, references)):
            raise ValueError(f"{args.references} is empty.")
    else:
        model = Checkpoint(args.model or DEFAULT_MODEL)
        languages = args.source_lang or model.languages[0], args.target_lang or model.languages[1]
        sources, references = open_corpus(args.corpus, *languages).columns()
        if not args.hypotheses:
            warn_of_other_languages(model.languages, *languages)
    files = {path: list(read_lines(path)) for path in (args.hypotheses, args.baseline) if path}
    for path, lines in files.items():
        if len(lines) != len(references):
            raise ValueError(
                f"{path} has {len(lines)} lines, but {args.references or args.corpus} has {len(references)}."
            )
    hypotheses = files[args.hypotheses] if args.hypotheses else _translate(args, model, sources)

    from modeling_synnat.evaluation.scores import score
    from modeling_synnat.evaluation.significance import paired_bootstrap

    report = score(hypotheses, references, args.tokenize) | {"lines": len(references)}
    if args.baseline:
        report["baseline_bleu"] = score(files[args.baseline], references, args.tokenize)["bleu"]
        report["p_value"] = paired_bootstrap(hypotheses, files[args.baseline], references, args.tokenize)
    lines = [
        f"{name:<16} {f'{value:.4g}' if isinstance(value, float) else value}"
        for name, value in report.items()
    ]
    print(json.dumps(report, indent=2) if args.json else "\n".join(lines))


def _translate(args: argparse.Namespace, model: Checkpoint, sources: list[str]) -> list[str]:
    if model.is_student:
        return Translator(model, **translator_options(args)).translate(sources)

    from accelerate import PartialState

    from modeling_synnat.teacher.backends import load_teacher
    from modeling_synnat.teacher.teacher import TeacherOptions

    options = TeacherOptions(**given(args, "num_beams", "prefix", "source_code", "target_code"))
    backend = "transformers" if args.engine == "torch" else "auto"
    return load_teacher(model, options, PartialState().device, backend).translate(sources)

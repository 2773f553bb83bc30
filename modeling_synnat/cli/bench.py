"""Time students beside their teachers, text in and text out, at batch 1 and batched, with BLEU.
Uses the GPU if there is one. CTranslate2's rows need the ct2 extra.

example:
  synnat bench data/test --model runs/de-en/student --teacher runs/de-en/teacher --threads 2
"""

import json

from modeling_synnat import DEFAULT_MODEL
from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.cli.options import (
    CORPUS_HELP,
    MODEL_HELP,
    add_languages,
    add_teacher_prompt,
    command_parser,
    given,
    positive,
)
from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.runtime.engine import ENGINES
from modeling_synnat.runtime.hardware import available_cores


def main(argv: list[str]) -> None:
    parser = command_parser("bench", __doc__)
    parser.add_argument("corpus", help=f"a file of sources, or for BLEU too: {CORPUS_HELP}")
    parser.add_argument("--model", nargs="+", default=[DEFAULT_MODEL], help=MODEL_HELP)
    parser.add_argument("--teacher", help="an autoregressive model; speed-ups are over its beam search")
    parser.add_argument("--baseline", nargs="+", default=[], help="more of those, such as a shallow student")
    add_languages(parser, required=False)
    add_teacher_prompt(parser)
    parser.add_argument(
        "--engines",
        nargs="+",
        choices=["generate", "bare", *ENGINES[1:]],
        help="for the students; bare is auto without the text layer",
    )
    parser.add_argument("--num-length-candidates", type=positive, metavar="M", help="add rows with NPD")
    parser.add_argument("--threads", type=positive, default=available_cores())
    parser.add_argument("--max-lines", type=positive, help="use only the first lines of the corpus")
    parser.add_argument("--single-lines", type=positive, default=200, help="lines timed at batch 1")
    parser.add_argument("--rounds", type=positive, default=3, help="passes, of which the best counts")
    parser.add_argument(
        "--forced-length", action="store_true", help="for random weights: as long as the source"
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    args = parser.parse_args(argv)
    settings = StudentCheckpoint(args.model[0]).settings
    languages = args.source_lang or settings.source_lang, args.target_lang or settings.target_lang
    corpus = open_corpus(args.corpus, *languages, needs_targets=False)
    sources, references = (column[: args.max_lines] for column in corpus.columns())

    from modeling_synnat.evaluation.benchmark import benchmark, describe_machine, format_rows, line_up
    from modeling_synnat.teacher.teacher import TeacherOptions

    options = TeacherOptions(**given(args, "prefix", "source_code", "target_code", "forced_length"))
    choices = given(args, "threads", "engines", "num_length_candidates")
    lineup = line_up(args.model, args.teacher, args.baseline, options, **choices)
    rows = benchmark(lineup, sources, references if any(references) else None, args.single_lines, args.rounds)
    method = {
        "lines": len(sources),
        "single_lines": min(args.single_lines, len(sources)),
        "rounds": args.rounds,
    }
    report = {"rows": rows, **method, "machine": describe_machine(args.threads)}
    print(json.dumps(report, indent=2) if args.json else format_rows(rows))

"""Write a teacher's translations of a corpus to OUTPUT/corpus.jsonl. Run the same command again to resume.

example:
  synnat distill data/train --teacher runs/teacher --source-lang de --target-lang en --output runs/distilled
"""

from modeling_synnat.cli.options import (
    CORPUS_HELP,
    add_languages,
    add_teacher_prompt,
    command_parser,
    given,
    positive,
)


def main(argv: list[str]) -> None:
    parser = command_parser("distill", __doc__)
    parser.add_argument("corpus", nargs="+", help=f"a file of sources, or {CORPUS_HELP}")
    parser.add_argument("--teacher", required=True, help="folder or Hub id of a sequence-to-sequence model")
    parser.add_argument("--output", required=True, help="folder to write")
    add_languages(parser, required=True)
    add_teacher_prompt(parser)
    parser.add_argument("--num-beams", type=positive, help="default: 1")
    parser.add_argument("--outputs", type=positive, help="best beams to keep for each source (default: 1)")
    parser.add_argument("--max-tokens", type=positive, help="source tokens a batch")
    parser.add_argument("--shard-size", type=positive, help="sources between two saves (default: 2000)")
    parser.add_argument("--backend", choices=["auto", "transformers", "ctranslate2"])
    parser.add_argument("--overwrite", action="store_true", help="replace a run with other settings")
    args = parser.parse_args(argv)

    from modeling_synnat.data.corpus import open_corpus

    corpus = open_corpus(args.corpus, args.source_lang, args.target_lang, needs_targets=False)

    from modeling_synnat.teacher.distillation import distill
    from modeling_synnat.teacher.teacher import TeacherOptions

    options = given(args, "num_beams", "outputs", "max_tokens", "prefix", "source_code", "target_code")
    how = given(args, "backend", "shard_size", "overwrite")
    distill(args.teacher, corpus, args.output, TeacherOptions(**options), **how)

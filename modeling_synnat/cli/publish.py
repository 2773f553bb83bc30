"""Upload a checkpoint, its tokenizer, its code and a card to the Hub. A new repository is private.

example:
  synnat evaluate data/test --model runs/de-en/student --json > scores.json
  synnat publish runs/de-en/student my-name/synnat-de-en --license cc-by-4.0 --scores "My test set" scores.json
"""

from modeling_synnat.checkpoint.files import refuse_existing, replacing
from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.cli.options import command_parser, given


def main(argv: list[str]) -> None:
    parser = command_parser("publish", __doc__)
    parser.add_argument("model", help="a checkpoint folder")
    parser.add_argument("repo_id", help="OWNER/NAME on the Hub")
    parser.add_argument("--public", action="store_true", help="create the repository for all to see")
    parser.add_argument("--overwrite", action="store_true", help="replace a model or card that is there")
    parser.add_argument("--card-only", metavar="FILE", help="write the card here, and upload nothing")
    card = parser.add_argument_group("the card", "Without these, a README.md in the folder is the card.")
    card.add_argument(
        "--scores", nargs=2, action="append", metavar=("TEST_SET", "FILE"), help="from evaluate --json"
    )
    card.add_argument("--speed", metavar="FILE", help="from bench --json")
    card.add_argument("--teacher", help="the teacher's name or description")
    card.add_argument("--datasets", nargs="+", help="names or Hub ids of the training data")
    card.add_argument("--license", help="a Hub licence id, such as mit")
    card.add_argument("--example", help="a sentence for the usage example")
    card.add_argument("--notes", metavar="FILE", help="Markdown to append: limits, corpus credits")
    args = parser.parse_args(argv)

    from modeling_synnat.hub.card import CardFacts, build_card
    from modeling_synnat.hub.publishing import publish

    args.scores = args.scores and dict(args.scores)
    facts = given(args, "scores", "speed", "teacher", "datasets", "license", "example", "notes")
    if args.card_only:
        refuse_existing(args.card_only, args.overwrite)
        with replacing(args.card_only) as draft:
            build_card(StudentCheckpoint(args.model), args.repo_id, CardFacts(**facts)).save(draft)
    else:
        print(
            publish(
                args.model,
                args.repo_id,
                CardFacts(**facts) if facts else None,
                **given(args, "public", "overwrite"),
            )
        )

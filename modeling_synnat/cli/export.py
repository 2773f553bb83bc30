"""Write a self-contained folder that `synnat translate --model` runs without torch.

example:
  synnat export --model runs/de-en/student --output de-en-onnx
"""

from modeling_synnat import DEFAULT_MODEL
from modeling_synnat.cli.options import MODEL_HELP, command_parser


def main(argv: list[str]) -> None:
    parser = command_parser("export", __doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL, help=MODEL_HELP)
    parser.add_argument("--output", required=True, help="folder to write")
    parser.add_argument("--fp32", action="store_true", help="neither int8 nor a shortlist")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier export")
    args = parser.parse_args(argv)

    from modeling_synnat.runtime.export import export

    export(args.model, args.output, int8=not args.fp32, overwrite=args.overwrite)

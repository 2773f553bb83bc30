"""Train and score the paper's systems on one recipe's data. Run the same command again to resume.
Writes the results as JSON, prints their tables, and with the plot extra draws a PNG beside the JSON.

example:
  synnat compare run_scripts/recipes/multi30k_comparison.toml --data-dir data --output runs/comparison
"""

import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path

from modeling_synnat.checkpoint.files import refuse_existing
from modeling_synnat.cli.options import command_parser, given, positive
from modeling_synnat.cli.recipe import add_recipe_options, open_run
from modeling_synnat.evaluation.systems import SYSTEMS
from modeling_synnat.runtime.hardware import available_cores


def main(argv: list[str]) -> None:
    parser = command_parser("compare", __doc__)
    add_recipe_options(parser)
    parser.add_argument("--results", help="the JSON file to write (default: OUTPUT/results.json)")
    parser.add_argument(
        "--systems",
        nargs="+",
        choices=SYSTEMS,
        default=list(SYSTEMS),
        metavar="NAME",
        help=f"some of {', '.join(SYSTEMS)} (default: all)",
    )
    parser.add_argument("--seeds", type=positive, default=2, help="runs of each GLAT and SynNAT system")
    parser.add_argument("--jobs", type=positive, default=1, help="systems to train at once")
    parser.add_argument("--length-candidates", type=positive, default=7, help="for the NPD rows")
    parser.add_argument("--threads", type=positive, default=available_cores(), help="for the timings")
    args = parser.parse_args(argv)
    args.set.append("student.config.folded_decoder=false")  # One system has it; the rest are the paper's.
    if args.results:
        refuse_existing(args.results, args.overwrite)
    if args.length_candidates < 2:
        raise ValueError("NPD needs at least 2 length candidates.")
    results_file = Path(args.results or Path(args.output) / "results.json")

    from modeling_synnat.evaluation.presentation import plot_results, results_tables
    from modeling_synnat.training.experiment import compare

    with redirect_stdout(sys.stderr):
        results = compare(
            open_run(args),
            results_file,
            **given(args, "systems", "seeds", "jobs", "length_candidates", "threads"),
        )
    print(results_tables(results))
    if find_spec("matplotlib"):
        plot_results(results, results_file.with_suffix(".png"))

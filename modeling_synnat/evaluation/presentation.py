"""The comparison's results as a table and a plot."""

from pathlib import Path
from typing import Any

from tabulate import tabulate

from modeling_synnat.checkpoint.files import replacing
from modeling_synnat.evaluation.systems import AUTOREGRESSIVE, BASELINE, OURS, SYSTEMS

_COLUMNS = {
    "bleu": ("BLEU", ".1f"),
    "chrf": ("chrF", ".1f"),
    "repeated_tokens": ("Repeats (%)", ".2f"),
    "doubled_words": ("Doubled words (%)", ".1f"),
    "bleu_without_repeats": ("BLEU, repeats removed", ".1f"),
    "bleu_beam_4": ("BLEU, beam 4", ".1f"),
    "latency_ms": ("Batch 1 (ms)", ".2f"),
    "sentences_per_second": ("Batched (sentences/s)", ".0f"),
}


def results_tables(results: dict[str, Any]) -> str:
    """Markdown: the systems, then the differences with their p-values."""
    systems = [[name, *map(system.get, _COLUMNS)] for name, system in results["systems"].items()]
    headers, formats = zip(("System", ""), *_COLUMNS.values(), strict=True)
    contrasts = [
        [
            c["system"],
            c["baseline"] + ", repeats removed on both sides" * c["repeats_removed"],
            f"{c['gain']:+.1f}",
            ", ".join(f"{p:.3f}" for p in c["p_values"]),
        ]
        for c in results["contrasts"]
    ]
    return "\n\n".join(
        [
            tabulate(systems, headers, "github", floatfmt=formats, missingval=""),
            tabulate(
                contrasts, ["System", "Against", "BLEU gain", "p, by seed"], "github", disable_numparse=True
            ),
        ]
    )


def plot_results(results: dict[str, Any], path: Path) -> None:
    """Quality against latency. Needs the plot extra."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    styles = {OURS: ("C3", "o"), BASELINE: ("C0", "s"), AUTOREGRESSIVE: ("0.3", "^")}
    for name, system in results["systems"].items():
        label = SYSTEMS[name].family
        colour, marker = styles[label]
        point = system["latency_ms"], system["bleu"]
        known = label in axes.get_legend_handles_labels()[1]
        axes.scatter(*point, color=colour, marker=marker, label=None if known else label)
        # Deeper and fine-tuned CTC models land just to the right of these.
        offset, side = (-6, "right") if name.endswith("_ctc") else (6, "left")
        axes.annotate(name, point, (offset, -3), textcoords="offset points", fontsize=8, ha=side)
    axes.set(xscale="log", xlabel="Milliseconds a sentence at batch 1", ylabel="BLEU")
    axes.margins(x=0.15)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.grid(alpha=0.2)
    axes.legend(loc="lower right")
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=110)

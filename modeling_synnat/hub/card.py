"""A model card, filled from what was measured and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
from huggingface_hub import EvalResult, ModelCard

from modeling_synnat.checkpoint.files import PathLike, read_json
from modeling_synnat.checkpoint.stored import StudentCheckpoint
from modeling_synnat.text.lines import read_lines

_TEMPLATE = Path(__file__).with_name("card_template.md")


@dataclass(frozen=True)
class CardFacts:
    scores: Mapping[str, PathLike] = field(
        default_factory=dict
    )  # Test set: file of `synnat evaluate --json`.
    speed: PathLike | None = None  # File of `synnat bench --json`.
    teacher: str | None = None
    datasets: Sequence[str] = ()
    license: str | None = None
    example: str | None = None
    notes: PathLike | None = None  # A Markdown file to append: further limits, and credits.


def build_card(checkpoint: StudentCheckpoint, repo_id: str, facts: CardFacts) -> ModelCard:
    # Imported late, so that a missing token is reported without waiting for torch.
    from modeling_synnat.model.auto import SynNATConfig
    from modeling_synnat.model.card import as_text, basic_card

    config = SynNATConfig.from_pretrained(checkpoint.folder)
    scores = {name: read_json(path) for name, path in facts.scores.items()}
    training = checkpoint.training_report
    templates = jinja2.Environment(finalize=as_text, undefined=jinja2.StrictUndefined, trim_blocks=True)
    try:
        sections = templates.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
            config=config,
            scores=scores,
            speed=facts.speed and read_json(facts.speed),
            training=training,
            teacher=facts.teacher,
            datasets=facts.datasets,
        )
    except jinja2.UndefinedError as error:
        raise ValueError(
            f"Results must come from `synnat evaluate --json` and `synnat bench --json`: {error}."
        ) from error
    if facts.notes:
        sections += "\n\n" + "\n".join(read_lines(facts.notes))
    results = [
        EvalResult("translation", name, name, metric, round(score[metric], 2), metric_name=label)
        for name, score in scores.items()
        for metric, label in {"bleu": "BLEU", "chrf": "chrF"}.items()
    ]
    metadata = {"license": facts.license, "datasets": list(facts.datasets) or None}
    metadata["base_model"] = training.get("base_model")
    if results:
        metadata |= {"model_name": repo_id.rpartition("/")[2], "eval_results": results}  # type: ignore[dict-item]
    return basic_card(config, repo_id, facts.example, sections + "\n", **metadata)

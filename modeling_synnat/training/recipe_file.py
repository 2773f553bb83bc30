"""A recipe: what to train on, and how, as data."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from modeling_synnat.checkpoint.files import PathLike
from modeling_synnat.data.corpus import under
from modeling_synnat.data.mixing import check_weight
from modeling_synnat.training.models import parse_value

Table = dict[str, Any]


@dataclass
class Recipe:
    """The keys of a recipe file; docs/training.md explains them."""

    source_lang: str = ""
    target_lang: str = ""
    train: list[str] = field(default_factory=list)
    monolingual: list[str] = field(default_factory=list)
    target_monolingual: list[str] = field(default_factory=list)
    validation: str = ""
    test: str = ""
    teacher_model: str = ""
    keep_references: bool = False
    weights: Table = field(default_factory=dict)
    training: Table = field(default_factory=dict)
    teacher: Table = field(default_factory=dict)
    reverse_teacher: Table = field(default_factory=dict)
    distillation: Table = field(default_factory=dict)
    student: Table = field(default_factory=dict)
    fine_tuning: Table = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("source_lang", "target_lang", "validation"):
            if not getattr(self, name):
                raise ValueError(f"The recipe needs {name}.")
        if not self.train and not (self.teacher_model and self.monolingual):
            raise ValueError("The recipe needs train, or else teacher_model and monolingual.")
        if self.target_monolingual and not self.train:
            raise ValueError("target_monolingual is back-translated by a model that needs train.")
        if self.fine_tuning and not self.train:
            raise ValueError("fine_tuning learns from real pairs, so the recipe needs train.")
        for spec, weight in self.weights.items():
            if spec not in (*self.train, *self.monolingual, *self.target_monolingual):
                raise ValueError(f"weights names {spec}, which is not among the recipe's training corpora.")
            check_weight(spec, weight)
        if not self.student.keys() & {"model_name_or_path", "warm_start"}:
            self._choose_decoder(self.student.setdefault("config", {}))

    def _choose_decoder(self, config: Table) -> None:
        """Folded wherever it can be, and shallow: the decoder's depth decides the speed."""
        given = self.training.get("config", {}) | config
        is_ctc = given.get("ctc", True) and (self.training | self.student).get("architecture") != "marian"
        folded = given.get("folded_decoder", is_ctc and given.get("upsample_ratio", 2) in range(1, 9))
        config["decoder_layers"] = given.get("decoder_layers", 3 if folded else 2)
        if folded is False and "folded_decoder" not in self.training.get("config", {}):
            config.pop(
                "folded_decoder", None
            )  # It is the model's default, and a Marian student has no such setting.
        else:
            config["folded_decoder"] = folded

    def options(self, *tables: Table) -> Table:
        """Arguments for `train`: the `training` table, overlaid with `tables`."""
        options = {"source_lang": self.source_lang, "target_lang": self.target_lang}
        options |= {"validation_file": self.validation}
        config: Table = {}
        for table in (self.training, *tables):
            options |= table
            config |= options.pop("config", {})  # type: ignore[arg-type]
        return options | {
            "config_overrides": ",".join(f"{name}={value}" for name, value in sorted(config.items()))
        }


def read_recipe(
    path: PathLike | None, values: Table, assignments: Iterable[str] = (), data_dir: PathLike = "."
) -> Recipe:
    """The TOML file at `path`, changed by `values` and then by assignments such as `student.max_steps=10`.

    Corpus paths in the file start from `data_dir`.
    """
    try:
        table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig")) if path else {}
    except ValueError as error:
        raise ValueError(f"{path} is not valid UTF-8 TOML: {error}") from error
    for name in table.keys() & {"train", "monolingual", "target_monolingual", "validation", "test"}:
        specs = table[name]
        table[name] = (
            [under(Path(data_dir), s) for s in specs]
            if isinstance(specs, list)
            else under(Path(data_dir), str(specs))
        )
    if isinstance(table.get("weights"), dict):
        table["weights"] = {under(Path(data_dir), spec): weight for spec, weight in table["weights"].items()}

    changes = list(values.items())
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ValueError(f"Expected KEY=VALUE, got {assignment!r}.")
        changes.append((name, parse_value(value)))
    for dotted, value in changes:
        *parents, name = dotted.split(".")
        inner = table
        for parent in parents:
            inner = inner.setdefault(parent, {})
            if not isinstance(inner, dict):
                raise ValueError(f"Cannot set {dotted}: {parent} is not a table.")
        inner[name] = value

    kinds: Table = {
        f.name: f.default_factory if callable(f.default_factory) else type(f.default) for f in fields(Recipe)
    }
    for name, value in table.items():
        if name not in kinds:
            raise ValueError(f"A recipe has no key {name!r}; its keys are {', '.join(kinds)}.")
        if kinds[name] is list and isinstance(value, str):
            table[name] = [value]
        elif type(value) is not kinds[name]:
            raise ValueError(f"{name} is {value!r}, but must be a {kinds[name].__name__}.")
    return Recipe(**table)

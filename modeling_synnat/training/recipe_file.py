"""A recipe: what to train on, and how, as data."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from modeling_synnat.data.corpus import under
from modeling_synnat.data.files import PathLike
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
        if "model_name_or_path" not in self.student:
            # Every slot passes through the decoder, so its depth decides the speed.
            layers = self.training.get("config", {}).get("decoder_layers", 2)
            self.student["config"] = {"decoder_layers": layers} | self.student.get("config", {})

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

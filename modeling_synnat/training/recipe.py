"""From a teacher and text to a fast student. Each stage has a folder, and is skipped once it is finished."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from accelerate import PartialState

from modeling_synnat.checkpoint.files import PathLike
from modeling_synnat.checkpoint.stage import Stage
from modeling_synnat.checkpoint.stored import Checkpoint, TeacherCheckpoint
from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.evaluation.benchmark import benchmark, describe_machine, line_up
from modeling_synnat.runtime.export import export
from modeling_synnat.runtime.hardware import available_cores
from modeling_synnat.teacher.distillation import CORPUS_FILE, check_distill_options, distill
from modeling_synnat.teacher.teacher import TeacherOptions
from modeling_synnat.training.arguments import split_options
from modeling_synnat.training.models import ENCODER_FIELDS, INHERITED_FIELDS, model_settings
from modeling_synnat.training.recipe_file import Recipe, Table
from modeling_synnat.training.run import train

# Corpus specs, each with its weight.
Weighted = list[tuple[str, float]]

_DISTILL_OPTIONS = ("backend", "shard_size")
_REPORT_SINGLE_LINES = 50
_OWN_START = {"model_name_or_path", "tokenizer_name", "init_from_teacher", "warm_start"}


class RecipeRun:
    """The stages of `recipe` under `output_dir`. Each method runs its stage and those before it."""

    def __init__(self, recipe: Recipe, output_dir: PathLike, overwrite: bool = False) -> None:
        self.recipe, self.folder, self.overwrite = recipe, Path(output_dir), overwrite
        self.languages = recipe.source_lang, recipe.target_lang
        self.distill_options = {k: v for k, v in recipe.distillation.items() if k in _DISTILL_OPTIONS}
        decoding = {k: v for k, v in recipe.distillation.items() if k not in _DISTILL_OPTIONS}
        if unknown := decoding.keys() - {option.name for option in fields(TeacherOptions)}:
            raise ValueError(f"Unknown distillation option {', '.join(sorted(unknown))}.")
        self.teacher_options = TeacherOptions(**decoding)
        self._check()

    def _check(self) -> None:
        """Finds now what would otherwise stop a late stage."""
        recipe = self.recipe
        open_corpus([*recipe.train, *filter(None, [recipe.validation, recipe.test])], *self.languages)
        open_corpus(recipe.monolingual, *self.languages, needs_targets=False)
        open_corpus(recipe.target_monolingual, *reversed(self.languages), needs_targets=False)
        placeholders = {
            "train_file": [recipe.validation],
            "train_weights": None,
            "output_dir": str(self.folder),
        }
        check_distill_options(**self.distill_options)
        if recipe.teacher_model:
            teacher_config = TeacherCheckpoint(recipe.teacher_model).config
        else:
            teacher_config = {"model_type": "marian"} | recipe.teacher.get("config", {})
        shape = {"config": self._student_shape(teacher_config)}
        for tables in ([recipe.teacher], [recipe.teacher, recipe.reverse_teacher], [shape, recipe.student]):
            model_settings(split_options(recipe.options(*tables, placeholders))[0])
        if recipe.fine_tuning:
            task = split_options(recipe.options(shape, self._fine_tuning(self.folder), placeholders))[0]
            if not model_settings(task).get("ctc", True) and task.bigram_share:
                raise ValueError("bigram_share needs a student with CTC.")

    def _fine_tuning(self, student: Path) -> Table:
        start = {"model_name_or_path": str(student), "keep_shortlist": True}
        return start | self._data(self._weighted(self.recipe.train)) | self.recipe.fine_tuning

    def _starts_from(self, teacher_config: Table) -> bool:
        """Whether the student takes its start from this teacher."""
        return teacher_config["model_type"] == "marian" and not self.recipe.student.keys() & _OWN_START

    def _student_shape(self, teacher_config: Table) -> Table:
        """The student's model settings. Where the recipe is silent, they are a Marian teacher's."""
        recipe = self.recipe
        inherits = self._starts_from(teacher_config)
        shape = {
            name: teacher_config[name] for name in INHERITED_FIELDS if inherits and name in teacher_config
        }
        return shape | recipe.training.get("config", {}) | recipe.student.get("config", {})

    def train(self, name: str, *tables: Table) -> Path:
        where = {"output_dir": str(self.folder / name), "overwrite_output_dir": self.overwrite}
        train(**self.recipe.options(*tables, where))
        return self.folder / name

    def _weighted(self, specs: list[str]) -> Weighted:
        return [(spec, self.recipe.weights.get(spec, 1)) for spec in specs]

    def _data(self, corpora: Weighted) -> Table:
        weights = {"train_weights": [weight for _, weight in corpora]} if self.recipe.weights else {}
        return {"train_file": [spec for spec, _ in corpora], **weights}

    def _distill(
        self, name: str, teacher: Path, corpora: Weighted, reverse: bool, options: TeacherOptions
    ) -> Weighted:
        """With weights, each corpus gets a folder, so that a new weight or corpus leaves the rest done."""
        specs, weights = zip(*corpora, strict=True)
        corpus = open_corpus(specs, *self.languages[:: -1 if reverse else 1], needs_targets=False)
        distilled = []
        for part, weight in (
            zip(corpus.parts(), weights, strict=True) if self.recipe.weights else [(corpus, 1)]
        ):
            folder = self.folder / (f"{name}-{part.digests[0][:8]}" if self.recipe.weights else name)
            distill(teacher, part, folder, options, overwrite=self.overwrite, **self.distill_options)
            distilled.append((str(folder / CORPUS_FILE), weight))
        return distilled

    def parallel_data(self) -> Weighted:
        """The real pairs and, if there is text in the target language, its back-translations."""
        recipe, real = self.recipe, self._weighted(self.recipe.train)
        if not recipe.target_monolingual:
            return real
        reverse = {"source_lang": recipe.target_lang, "target_lang": recipe.source_lang}
        reverse |= {"validation_file": _swapped(recipe.validation), "architecture": "marian"}
        data = self._data([(_swapped(spec), weight) for spec, weight in real])
        model = self.train("reverse_teacher", recipe.teacher, recipe.reverse_teacher, reverse, data)
        greedy = TeacherOptions(max_tokens=self.teacher_options.max_tokens)
        return real + self._distill(
            "back_translated", model, self._weighted(recipe.target_monolingual), True, greedy
        )

    def teacher(self, parallel_data: Weighted) -> Path:
        if self.recipe.teacher_model:
            return TeacherCheckpoint(self.recipe.teacher_model).folder
        return self.train(
            "teacher", self.recipe.teacher, {"architecture": "marian"}, self._data(parallel_data)
        )

    def prepare(self) -> tuple[Path, Table]:
        """Runs all stages before the student. Returns the teacher, and the options that a student takes from them."""
        recipe = self.recipe
        parallel_data = self.parallel_data()
        teacher = self.teacher(parallel_data)
        sources = parallel_data + self._weighted(recipe.monolingual)
        distilled = self._distill("distilled", teacher, sources, False, self.teacher_options)
        options = self._data(distilled + self._weighted(recipe.train if recipe.keep_references else []))
        config = Checkpoint(teacher).config
        shape = options["config"] = self._student_shape(config)
        if self._starts_from(config):
            # A student of another shape can take only the tokenizer.
            alike = all(shape.get(name) == config.get(name) for name in ENCODER_FIELDS)
            options["init_from_teacher" if alike else "tokenizer_name"] = str(teacher)
        return teacher, options

    def fine_tune(self, name: str, student: Path, config: Table) -> Path:
        """Trains `student`, whose model settings are `config`, further on the real pairs."""
        return self.train(name, {"config": config}, self._fine_tuning(student))

    def finish(self) -> dict[str, Any]:
        """Runs every stage. Returns the scores and speeds of teacher and student on the test corpus, if any."""
        teacher, options = self.prepare()
        student = self.train("student", options, self.recipe.student)
        if self.recipe.fine_tuning:
            student = self.fine_tune("fine_tuned", student, options["config"])
        test = open_corpus(self.recipe.test or self.recipe.validation, *self.languages)
        settings = {
            "student": Checkpoint(student).digest,
            "teacher": Checkpoint(teacher).digest,
            "test": test.fingerprint,
        }
        # These two folders follow from the student, so they are renewed whenever it is.
        stage = Stage(self.folder / "report", settings, PartialState(), overwrite=True)
        report = stage.report or {}
        if stage.processes.is_main_process and not (report and (self.folder / "export").exists()):
            export(student, self.folder / "export", overwrite=True)
            threads, beams = available_cores(), self.teacher_options.num_beams
            lineup = line_up([student], teacher, [], self.teacher_options, threads=threads, beams=beams)
            rows = benchmark(lineup, *test.columns(), _REPORT_SINGLE_LINES, rounds=2)
            report = {
                "corpus": "test" if self.recipe.test else "validation",
                "rows": rows,
                "machine": describe_machine(threads),
            }
            stage.finish(report)
        return report


def _swapped(spec: str) -> str:
    """The same corpus with its sides exchanged. Only a spec that lists two files fixes their order."""
    return ",".join(reversed(spec.split(",")))

"""An output folder that remembers the settings it was made with, so that long work can be run again."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from modeling_synnat.checkpoint.files import PathLike, read_json, remove, write_json

RECORD = "stage.json"


class Stage:
    """Opens `folder` for work with `settings`, on all `processes`, which is Accelerate's `PartialState`.

    With the settings it had before, the work is resumed, or is already done and has a `report`. With
    others this raises `FileExistsError`, or with `overwrite` empties the folder, unless one of the
    `inputs` lies in it.
    """

    def __init__(
        self,
        folder: PathLike,
        settings: dict[str, Any],
        processes: Any,
        overwrite: bool,
        inputs: Iterable[PathLike] = (),
    ) -> None:
        self.folder = Path(folder)
        self.settings = json.loads(json.dumps(settings))
        self.processes = processes
        for path in inputs:
            if Path(path).resolve().is_relative_to(self.folder.resolve()):
                raise ValueError(f"{path} is an input, so {folder} cannot be the output folder.")
        if self.processes.is_main_process:
            self._claim(overwrite)
        self.processes.wait_for_everyone()
        self.report: dict[str, Any] | None = read_json(self.folder / RECORD).get("report")
        self.processes.wait_for_everyone()

    def _claim(self, overwrite: bool) -> None:
        record = self.folder / RECORD
        for draft in self.folder.glob(f".{RECORD}.*.draft"):
            draft.unlink()
        if record.is_file():
            before = read_json(record)["settings"]
            changed = [name for name in before | self.settings if before.get(name) != self.settings.get(name)]
            if not changed:
                return
            # A start that failed before it wrote anything has nothing to protect.
            if not overwrite and len(list(self.folder.iterdir())) > 1:
                raise FileExistsError(
                    f"{self.folder} was made with other settings ({', '.join(changed)}); "
                    "choose another folder, or add --overwrite."
                )
            # Unfinished and matching no settings, in case the removal is interrupted.
            write_json(record, {"settings": {}})
            for entry in set(self.folder.iterdir()) - {record}:
                remove(entry)
        elif self.folder.exists() and any(self.folder.iterdir()):
            # Refused even with `overwrite`, which empties a folder and so must only meet our own.
            raise FileExistsError(
                f"{self.folder} already exists, with files that this command did not write."
            )
        write_json(record, {"settings": self.settings})

    def finish(self, report: dict[str, Any], scratch: Iterable[Path] = ()) -> dict[str, Any]:
        """Marks the work as done, then removes the `scratch` folders that resuming would have needed.

        Only the main process acts, and the others do not wait for it.
        """
        if self.processes.is_main_process:
            write_json(self.folder / RECORD, {"settings": self.settings, "report": report})
            for folder in scratch:
                remove(folder)
        return report

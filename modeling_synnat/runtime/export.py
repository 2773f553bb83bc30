"""A checkpoint's ONNX graph: finding it, making it once, and a folder that holds nothing else to compute with."""

import logging
import shutil
from pathlib import Path

from modeling_synnat.checkpoint.cache import cached
from modeling_synnat.checkpoint.files import PathLike, refuse_existing, remove, replacing, write_json
from modeling_synnat.checkpoint.stored import CONFIG, GRAPH, TOKENIZER, StudentCheckpoint, tokenizer_digest
from modeling_synnat.model.rules import COMPANIONS, SHORTLIST

# Raise it with any change to what the exported graph computes, so that cached ones are made again.
GRAPH_VERSION = 1

logger = logging.getLogger(__name__)


def find_graph(checkpoint: StudentCheckpoint, candidates: int, int8: bool) -> Path:
    """Imports torch only if the graph is neither in the checkpoint's folder nor in the cache."""
    usual = candidates == checkpoint.settings.num_length_candidates
    if checkpoint.is_export and not usual:
        raise ValueError(
            f"This export always decodes {checkpoint.settings.num_length_candidates} length candidates."
        )
    if checkpoint.is_export or (usual and int8 and checkpoint.own_graph.is_file()):
        return checkpoint.own_graph

    def make(path: Path) -> None:
        from modeling_synnat.runtime.graph import export_graph

        logger.info("Preparing this model for the CPU; this happens once.")
        export_graph(checkpoint, path, candidates, int8)

    return cached(f"{checkpoint.digest}-{GRAPH_VERSION}-{candidates}-{'int8' if int8 else 'fp32'}.onnx", make)


def export(model: PathLike, output_dir: PathLike, *, int8: bool = True, overwrite: bool = False) -> None:
    """Writes a folder that `Translator` runs without torch. Only an earlier export is ever overwritten."""
    checkpoint, output = StudentCheckpoint(model), Path(output_dir)
    refuse_existing(output, overwrite)
    companions = set(COMPANIONS) - {SHORTLIST}  # That one is built into the graph.
    if output.exists() and {entry.name for entry in output.iterdir()} - {
        GRAPH,
        CONFIG,
        TOKENIZER,
        *companions,
    }:
        raise FileExistsError(f"{output} holds more than an export, so it is not overwritten.")
    config = checkpoint.config | {"tokenizer_digest": tokenizer_digest(checkpoint.tokenizer)}
    with replacing(output) as draft:
        draft.mkdir()
        shutil.copyfile(
            find_graph(checkpoint, checkpoint.settings.num_length_candidates, int8), draft / GRAPH
        )
        shutil.copyfile(checkpoint.folder / TOKENIZER, draft / TOKENIZER)
        write_json(draft / CONFIG, {name: value for name, value in config.items() if name != "auto_map"})
        for name in companions:
            if content := checkpoint.companion(name):
                (draft / name).write_bytes(content)
        remove(output)
    logger.info("Exported to %s.", output)

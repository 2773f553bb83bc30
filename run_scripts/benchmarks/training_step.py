"""What an update costs: GLAT+CTC beside Marian of equal shape, and the Trainer beside a bare loop.

    python run_scripts/benchmarks/training_step.py CORPUS SOURCE_LANG TARGET_LANG

Takes about two minutes on two cores.
"""

import sys
import time
from tempfile import TemporaryDirectory
from typing import Any

import torch

from modeling_synnat import SynNATConfig, SynNATModel
from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.data.packing import Unpacker, pack_corpus, spread_sample
from modeling_synnat.data.tokenizer import train_tokenizer
from modeling_synnat.teacher.marian import freeze_constants, marian_loss, new_marian
from modeling_synnat.training.allocator import reuse_freed_memory
from modeling_synnat.training.arguments import split_options
from modeling_synnat.training.muon import Muon
from modeling_synnat.training.trainer import TranslationTrainer

STEPS, ROUNDS = 10, 3
SHAPE = {"d_model": 128} | {
    f"{side}_{name}": value
    for side in ("encoder", "decoder")
    for name, value in {"layers": 3, "ffn_dim": 384, "attention_heads": 4}.items()
}


def bare_loop(model: Any, batches: list[dict[str, torch.Tensor]]) -> float:
    optimizer, started = Muon(model.train(), 0.01, lr=1e-4), time.perf_counter()
    for batch in batches:
        is_student = isinstance(model, SynNATModel)
        loss = (
            model(**batch).loss if is_student else marian_loss(model, batch, model.config.pad_token_id, 1000)
        )
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        model.zero_grad()
    return time.perf_counter() - started


def under_trainer(model: Any, rows: Any, collator: Unpacker) -> float:
    with TemporaryDirectory() as folder:
        options = {"train_file": ["-"], "validation_file": "-", "output_dir": folder, "max_steps": STEPS}
        quiet = {"eval_strategy": "no", "save_strategy": "no", "logging_strategy": "no", "use_cpu": True}
        args = split_options(options | quiet | {"learning_rate": 1e-4, "disable_tqdm": True})[1]
        trainer = TranslationTrainer(
            model=model, args=args, train_dataset=rows, data_collator=collator, skipped_pairs=0
        )
        trainer.optimizer = Muon(model, 0.01, lr=1e-4)
        return trainer.train().metrics["train_runtime"]


def main(*corpus: str) -> None:
    pairs = open_corpus(*corpus).to_dataset()
    sources, targets = spread_sample(pairs, 100_000)
    tokenizer = train_tokenizer(sources + targets, 5000)
    limits: Any = {"max_tokens": 1800, "max_lengths": (256, 256), "marker_rate": 0}
    rows = pack_corpus(pairs, tokenizer.backend_tokenizer, student=SynNATConfig(), **limits).batches
    rows, collator = rows.shuffle(0).select(range(STEPS)), Unpacker(tokenizer.pad_token_id)
    batches = [collator([row]) for row in rows]
    ids = {"vocab_size": len(tokenizer), "pad_token_id": tokenizer.pad_token_id}
    marian = new_marian(tokenizer, SHAPE)
    freeze_constants(marian)
    glat, synnat = (SynNATModel(SynNATConfig(**SHAPE, **ids, neighbour_head=head)) for head in (False, True))
    reuse_freed_memory()
    runs = {
        "Marian": lambda: bare_loop(marian, batches),
        "GLAT+CTC": lambda: bare_loop(glat, batches),
        "GLAT+CTC under the Trainer": lambda: under_trainer(glat, rows, collator),
        "SynNAT+CTC": lambda: bare_loop(synnat, batches),
    }
    rounds = [{name: run() for name, run in runs.items()} for _ in range(ROUNDS)]
    for name in runs:
        print(f"{name:<28} {1000 * min(times[name] for times in rounds) / STEPS:.0f} ms an update")


if __name__ == "__main__":
    main(*sys.argv[1:])

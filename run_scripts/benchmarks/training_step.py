"""Source tokens a second under the Trainer, at the bundled model's width, with and without what makes it fast.

    OMP_NUM_THREADS=1 python run_scripts/benchmarks/training_step.py CORPUS SOURCE_LANG TARGET_LANG

Takes about six minutes. Leave out the bfloat16 rows on a CPU without it, by adding `fp32`.
"""

import sys
from tempfile import TemporaryDirectory
from typing import Any

from modeling_synnat import SynNATConfig, SynNATModel
from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.data.packing import Unpacker, pack_corpus, spread_sample
from modeling_synnat.data.tokenizer import train_tokenizer
from modeling_synnat.teacher.marian import new_marian
from modeling_synnat.training.allocator import reuse_freed_memory
from modeling_synnat.training.arguments import split_options
from modeling_synnat.training.muon import Muon
from modeling_synnat.training.trainer import TranslationTrainer

# One update in 13 scores the whole vocabulary, as in a real run. The first round meets each shape and is slower.
STEPS, ROUNDS = 13, 2
SHAPE = {"d_model": 256, "encoder_layers": 5, "decoder_layers": 2} | {
    f"{side}_{name}": value
    for side in ("encoder", "decoder")
    for name, value in {"ffn_dim": 768, "attention_heads": 4}.items()
}
FOLDED = SHAPE | {"folded_decoder": True, "encoder_layers": 4, "decoder_layers": 3}
# Model settings, or None for a one-layer-decoder Marian model; batch vocabulary; bfloat16.
SYSTEMS: dict[str, tuple[Any, bool, bool]] = {
    "The paper's decoder, whole vocabulary, fp32": (SHAPE, False, False),
    "Folded, whole vocabulary, fp32": (FOLDED, False, False),
    "Folded, batch vocabulary, fp32": (FOLDED, True, False),
    "Folded, batch vocabulary, bfloat16": (FOLDED, True, True),
    "Marian, batch vocabulary, bfloat16": (None, True, True),
}


def seconds(model: Any, rows: Any, collator: Unpacker, sampled: bool, bf16: bool) -> float:
    with TemporaryDirectory() as folder:
        options = {"train_file": ["-"], "validation_file": "-", "output_dir": folder, "max_steps": STEPS}
        quiet = {"eval_strategy": "no", "save_strategy": "no", "logging_strategy": "no", "disable_tqdm": True}
        args = split_options(options | quiet | {"learning_rate": 1e-4, "use_cpu": True, "bf16": bf16})[1]
        trainer = TranslationTrainer(
            model=model,
            args=args,
            train_dataset=rows,
            data_collator=collator,
            skipped_pairs=0,
            sample_vocabulary=sampled,
        )
        trainer.optimizer = Muon(model, 0.01, bf16, lr=1e-4)
        return trainer.train().metrics["train_runtime"]


def main(spec: str, source_lang: str, target_lang: str, precision: str = "") -> None:
    pairs = open_corpus(spec, source_lang, target_lang).to_dataset()
    sources, targets = spread_sample(pairs, 100_000)
    tokenizer = train_tokenizer(sources + targets, 12_000)
    limits: Any = {"max_tokens": 4096, "max_lengths": (256, 256), "marker_rate": 0}
    rows = pack_corpus(pairs, tokenizer.backend_tokenizer, student=SynNATConfig(), **limits).batches
    rows, collator = rows.shuffle(0).select(range(STEPS)), Unpacker(tokenizer.pad_token_id)
    tokens = sum(int(collator([row])["attention_mask"].sum()) for row in rows)
    ids = {"vocab_size": len(tokenizer), "pad_token_id": tokenizer.pad_token_id}
    reuse_freed_memory()
    for name, (config, sampled, bf16) in SYSTEMS.items():
        if not (bf16 and precision == "fp32"):
            models = (
                SynNATModel(SynNATConfig(**config, **ids))
                if config
                else new_marian(tokenizer, SHAPE | {"decoder_layers": 1})
                for _ in range(ROUNDS)
            )
            best = min(seconds(model, rows, collator, sampled, bf16) for model in models)
            print(f"{name:<44} {tokens / best:.0f} source tokens a second", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

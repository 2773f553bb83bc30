"""Time and memory from raw files to the first updates, on generated corpora of up to WMT14's size.

    python run_scripts/benchmarks/large_corpus.py

Takes about 25 minutes of CPU time, and 5 GB of disk.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import measure

WORDS = 200_000
SHAPE = "d_model=128,encoder_layers=2,decoder_layers=2,encoder_ffn_dim=512,decoder_ffn_dim=512"


def generate(prefix: Path, pairs: int) -> None:
    """Word-for-word translations with Zipfian words, 24 to a sentence on average."""
    rng = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    lexicons = [
        np.array(["".join(rng.choice(letters, 2 + rank.bit_length() // 3)) for rank in range(WORDS)], object)
        for _ in range(2)
    ]
    with prefix.with_suffix(".de").open("w") as german, prefix.with_suffix(".en").open("w") as english:
        for start in range(0, pairs, 10_000):
            ends = np.cumsum(rng.integers(4, 45, min(10_000, pairs - start))).tolist()
            ranks = (WORDS ** rng.random(ends[-1])).astype(int) - 1
            for stream, lexicon in zip((german, english), lexicons, strict=True):
                words = lexicon[ranks].tolist()
                stream.writelines(
                    " ".join(words[a:b]) + ".\n" for a, b in zip([0, *ends], ends, strict=False)
                )


def main() -> None:
    for pairs in (4_500_000, 450_000):
        with TemporaryDirectory() as name:
            folder = Path(name)
            os.environ["HF_DATASETS_CACHE"] = str(folder / "cache")
            generate(folder / "train", pairs)
            generate(folder / "valid", 20)
            seconds, memory = measure(
                *("-m", "modeling_synnat", "train", "--source_lang", "de", "--target_lang", "en"),
                *("--train_file", folder / "train", "--validation_file", folder / "valid"),
                *("--vocab_size", 32_000, "--config_overrides", SHAPE, "--max_tokens", 1000),
                *("--max_steps", 5, "--eval_steps", 5, "--output_dir", folder / "run"),
                cpu_time=True,
            )
            print(f"{pairs} pairs: {seconds:.0f} CPU seconds, peak {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    main()

"""Writes Transformer-base checkpoints with random weights, and text for them, to time a size that was never trained.

    python run_scripts/benchmarks/random_checkpoints.py runs/base
    synnat bench runs/base/news.txt --forced-length --teacher runs/base/teacher \\
        --baseline runs/base/ar_shallow --model runs/base/synnat_ctc_shallow

Takes a minute and 2 GB. Every model writes at least as many tokens as it reads.
"""

import random
import string
import sys
from pathlib import Path
from typing import Any

import torch

from modeling_synnat import SynNATConfig, SynNATModel
from modeling_synnat.checkpoint.files import refuse_existing
from modeling_synnat.data.tokenizer import train_tokenizer
from modeling_synnat.model.rules import MAX_OFFSET
from modeling_synnat.runtime.shortlist import Shortlist, set_shortlist
from modeling_synnat.teacher.marian import new_marian
from modeling_synnat.text.markers import SPACE

VOCAB_SIZE, COMMON, WIDTH = 32_000, 1024, 24
# Name: fewest and most tokens, and the number of sentences.
TEXTS = {"short": (8, 12, 1000), "news": (24, 32, 1000), "long": (96, 104, 200)}
STUDENTS: dict[str, dict[str, Any]] = {
    "glat": {"ctc": False, "neighbour_head": False},
    "synnat": {"ctc": False},
    "glat_ctc": {"neighbour_head": False},
    "synnat_ctc": {},
    "synnat_ctc_folded": {"folded_decoder": True, "decoder_layers": 2},
    "synnat_ctc_shallow": {"decoder_layers": 1},
}


@torch.no_grad()
def main(output: Path) -> None:
    refuse_existing(output, overwrite=False)
    rng = random.Random(0)
    torch.manual_seed(0)
    nonsense = ["".join(rng.choices(string.ascii_lowercase, k=4)) + "." for _ in range(60_000)]
    tokenizer = train_tokenizer([" ".join(nonsense)], VOCAB_SIZE)
    words = sorted(token[1:] for token in tokenizer.get_vocab() if token[0] == SPACE and len(token) == 5)
    ids = {
        "vocab_size": len(tokenizer),
        "pad_token_id": tokenizer.pad_token_id,
        "eos_token_id": tokenizer.eos_token_id,
    }

    for name, layers in {"teacher": 6, "ar_shallow": 1}.items():
        teacher = new_marian(tokenizer, {"decoder_layers": layers})
        teacher.final_logits_bias[0, tokenizer.eos_token_id] = -100
        teacher.save_pretrained(output / name)
        tokenizer.save_pretrained(output / name)
    shortlist = Shortlist(
        torch.arange(COMMON), torch.randint(COMMON, len(tokenizer) - 1, (len(tokenizer), WIDTH))
    )
    for name, settings in STUDENTS.items():
        student = SynNATModel(
            SynNATConfig(source_lang="de", target_lang="en", max_segment_tokens=127, **ids, **settings)
        )
        if predictor := student.network.length_predictor:
            predictor.classifier.bias.copy_(-10.0 * (torch.arange(2 * MAX_OFFSET) - MAX_OFFSET).abs())
        set_shortlist(student, shortlist)
        student.save_pretrained(output / name)
        tokenizer.save_pretrained(output / name)
    for name, (fewest, most, count) in TEXTS.items():
        # The full stop and the end token make up the length.
        lines = (" ".join(rng.choices(words, k=rng.randint(fewest, most) - 2)) + ".\n" for _ in range(count))
        (output / f"{name}.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

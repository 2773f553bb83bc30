"""A corpus as ready training batches: one Arrow row a batch, so that the Trainer's own sampler shuffles,
shards and resumes them."""

import operator
import random
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from datasets import Dataset, Features, List, Value
from tokenizers import Tokenizer

from modeling_synnat.data.augmentation import add_markers, learn_word_pairs
from modeling_synnat.data.batching import pad, pair_batches
from modeling_synnat.model.auto import SynNATConfig
from modeling_synnat.model.ctc import slots_needed
from modeling_synnat.model.targets import IGNORED_LABEL

SKIP_REASONS = ("empty", "too_long", "unalignable")
# Pairs are sorted by length within windows, which bounds memory and keeps time linear.
_WINDOW = 200_000
_FEATURES = Features(
    size=Value("int32"),
    input_ids=List(Value("int32")),
    labels=List(Value("int32")),
    **{reason: Value("int32") for reason in SKIP_REASONS},
)


@dataclass(frozen=True)
class PackedCorpus:
    batches: Dataset
    skipped: dict[str, int]
    pairs: int  # Their copies with markers do not count.


def spread_sample(pairs: Dataset, size: int) -> tuple[list[str], list[str]]:
    """Sources and targets of at most `size` pairs, from runs spread evenly over the corpus."""
    runs = 1 if len(pairs) <= size else 100
    chunks = [pairs[start : start + size // runs] for start in (len(pairs) * i // runs for i in range(runs))]
    return [s for c in chunks for s in c["source"]], [t for c in chunks for t in c["target"]]


def encode(tokenizer: Tokenizer, texts: list[str]) -> list[list[int]]:
    # In slices, because an encoding takes far more memory than its ids.
    slices = (texts[start : start + 10_000] for start in range(0, len(texts), 10_000))
    return [encoding.ids for part in slices for encoding in tokenizer.encode_batch_fast(part)]


def pack_corpus(
    pairs: Dataset,
    tokenizer: Tokenizer,
    *,
    max_tokens: int,
    max_lengths: tuple[int, int],
    student: SynNATConfig | None,
    marker_rate: float,
) -> PackedCorpus:
    """Batches of at most `max_tokens` on either side, padding included.

    Pairs that are empty, longer than `max_lengths`, or too long for the slots of `student` are counted
    and left out. A share `marker_rate` of the pairs appears a second time, with markers.
    """
    settings = {
        "tokenizer_json": tokenizer.to_str(),
        "max_tokens": max_tokens,
        "max_lengths": max_lengths,
        "slots": [student.slots_for(length) for length in range(max_lengths[0] + 1)] if student else None,
        "ctc": bool(student and student.ctc),
        "marker_rate": marker_rate,
        "word_pairs": learn_word_pairs(*spread_sample(pairs, 100_000)) if marker_rate else {},
    }
    rows = pairs.map(
        _pack_window,
        batched=True,
        batch_size=-(-len(pairs) // -(-len(pairs) // _WINDOW)),
        with_indices=True,
        fn_kwargs=settings,
        remove_columns=pairs.column_names,
        features=_FEATURES,
        desc="Batching",
    ).with_format("numpy")
    skipped = {reason: int(rows[reason][:].sum()) for reason in SKIP_REASONS}
    sizes = rows["size"][:]
    if not sizes.any():
        raise ValueError(f"No pair can be trained on: {', '.join(f'{n} {r}' for r, n in skipped.items())}.")
    batches = rows.select_columns(["size", "input_ids", "labels"]).select(np.flatnonzero(sizes))
    return PackedCorpus(batches, skipped, len(pairs) - sum(skipped.values()))


def _pack_window(
    window: dict[str, list[str]],
    indices: list[int],
    *,
    tokenizer_json: str,
    max_tokens: int,
    max_lengths: tuple[int, int],
    slots: list[int] | None,
    ctc: bool,
    marker_rate: float,
    word_pairs: dict[str, str],
) -> dict[str, list[Any]]:
    rng = random.Random(indices[0])
    texts = [pair for pair in zip(window["source"], window["target"], strict=True) if all(pair)]
    skipped, originals = Counter(empty=len(indices) - len(texts)), len(texts)
    texts += [add_markers(*pair, word_pairs, rng) for pair in texts if rng.random() < marker_rate]
    tokenizer = Tokenizer.from_str(tokenizer_json)
    tokenizer.encode_special_tokens = True
    sources, targets = (encode(tokenizer, [pair[side] for pair in texts]) for side in (0, 1))

    kept = []
    for index, (source, target) in enumerate(zip(sources, targets, strict=True)):
        if len(source) > max_lengths[0] or len(target) > max_lengths[1]:
            skipped["too_long"] += index < originals
        elif slots and not _fits(target, slots[len(source)], ctc):
            skipped["unalignable"] += index < originals
        else:
            kept.append((source, target))
    rng.shuffle(kept)

    # The first row carries the counts, so that they are cached with the batches.
    nothing = np.empty(0, np.int32)
    rows = [dict.fromkeys(_FEATURES, 0) | {"input_ids": nothing, "labels": nothing, **skipped}]
    for batch in pair_batches([(len(source), len(target)) for source, target in kept], max_tokens):
        input_ids, labels = (pad([kept[i][side] for i in batch], IGNORED_LABEL) for side in (0, 1))
        rows.append(
            dict.fromkeys(SKIP_REASONS, 0)
            | {"size": len(batch)}
            | {"input_ids": input_ids.astype(np.int32).ravel(), "labels": labels.astype(np.int32).ravel()}
        )
    return {name: [row[name] for row in rows] for name in _FEATURES}


def _fits(target: list[int], slots: int, ctc: bool) -> bool:
    # Only a target that holds a token twice in a row can need more slots than tokens.
    if ctc and any(map(operator.eq, target, target[1:])):
        return bool(
            slots_needed(torch.tensor([target]), torch.ones(1, len(target), dtype=torch.bool)) <= slots
        )
    return len(target) <= slots


@dataclass(frozen=True)
class Unpacker:
    """The collator for packed rows: one row in, one batch out."""

    pad_token_id: int

    def __call__(self, rows: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        (row,) = rows
        input_ids, labels = (
            torch.tensor(row[n]).long().view(row["size"], -1) for n in ("input_ids", "labels")
        )
        mask = input_ids != IGNORED_LABEL
        return {
            "input_ids": input_ids.masked_fill(~mask, self.pad_token_id),
            "attention_mask": mask,
            "labels": labels,
        }

"""One subword tokenizer for both languages. Unknown characters fall back to bytes, never to `<unk>`."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoTokenizer, PreTrainedTokenizerFast

from modeling_synnat.checkpoint.files import read_json
from modeling_synnat.text.markers import MARKERS, SPACE

EOS, UNK, PAD = "</s>", "<unk>", "<pad>"
_BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
_MARKER_TOKENS = [*MARKERS, *(SPACE + marker for marker in MARKERS)]
# Words, endings such as 's, and every other character alone: digits never fuse into rare tokens.
_PIECES = rf"{SPACE}?[\p{{L}}\p{{M}}]+|'\p{{Ll}}+|{SPACE}?[^{SPACE}]"


def train_tokenizer(texts: list[str], vocab_size: int) -> PreTrainedTokenizerFast:
    """Learns BPE with at most `vocab_size` tokens. `<pad>` comes last, as CTranslate2 requires of Marian."""
    characters = Counter("".join(texts).replace(" ", SPACE) + SPACE * len(texts))
    # A character seen a handful of times cannot be learnt. Left out, it is protected at translation time.
    threshold = min(20, 1 + len(texts) // 5000)
    alphabet = [c for c, count in characters.items() if count >= threshold and c not in MARKERS]
    reserved = len([EOS, UNK, PAD, *_BYTES, *_MARKER_TOKENS])
    if vocab_size < reserved + len(alphabet):
        raise ValueError(
            f"vocab_size is {vocab_size}, but this text needs {reserved + len(alphabet)} or more."
        )

    pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Metaspace(SPACE, "first", split=False),
            pre_tokenizers.Split(Regex(_PIECES), "isolated"),
        ]
    )
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizer
    trainer = trainers.BpeTrainer(
        vocab_size=vocab_size - reserved,
        initial_alphabet=alphabet,
        limit_alphabet=len(alphabet),
        show_progress=False,
    )
    learner.train_from_iterator(texts, trainer)
    learnt = json.loads(learner.to_str())["model"]

    tokens = [EOS, UNK, *sorted(learnt["vocab"], key=learnt["vocab"].get), *_MARKER_TOKENS, *_BYTES, PAD]
    merges = [*map(tuple, learnt["merges"]), *((SPACE, marker) for marker in MARKERS)]
    vocab = {token: index for index, token in enumerate(tokens)}
    return _wrap(models.BPE(vocab, merges, unk_token=UNK, byte_fallback=True), pre_tokenizer)


def load_tokenizer(folder: Path) -> PreTrainedTokenizerFast:
    """The tokenizer in `folder`, as one `tokenizer.json` that engines can read without Transformers."""
    if (folder / "source.spm").is_file():
        return _convert_opus_mt(folder)
    if not (folder / "tokenizer.json").is_file():
        raise FileNotFoundError(f"{folder} has no tokenizer: neither tokenizer.json nor source.spm.")
    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def _convert_opus_mt(folder: Path) -> PreTrainedTokenizerFast:
    """Joins Opus-MT's two SentencePiece models. Every id stays; markers and bytes follow `<pad>`."""
    from sentencepiece import SentencePieceProcessor

    if (folder / "target_vocab.json").is_file():
        raise ValueError(f"{folder} has a vocabulary for each language, and a student needs a joint one.")
    scores: dict[str, float] = {}
    # A piece of both languages takes its source score, which the teacher's encoder is used to.
    for name in ("target.spm", "source.spm"):
        pieces = SentencePieceProcessor(model_file=str(folder / name))
        scores |= {pieces.id_to_piece(i): pieces.get_score(i) for i in range(len(pieces))}
    ids = read_json(folder / "vocab.json")
    tokens = sorted(ids, key=ids.get) + [token for token in _MARKER_TOKENS + _BYTES if token not in ids]
    lowest = min(scores.values())
    model = models.Unigram([(token, scores.get(token, lowest)) for token in tokens], ids[UNK], True)
    # Set apart, `<` cannot begin the spelling of a special or byte token, which Unigram would match in text.
    return _wrap(
        model,
        pre_tokenizers.Sequence(
            [pre_tokenizers.Metaspace(SPACE, "first"), pre_tokenizers.Split("<", "isolated")]
        ),
    )


def _wrap(model: Any, pre_tokenizer: Any) -> PreTrainedTokenizerFast:
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizer
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"$A {EOS}", special_tokens=[(EOS, tokenizer.token_to_id(EOS))]
    )
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace(SPACE, " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", left=1)]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        eos_token=EOS,
        unk_token=UNK,
        pad_token=PAD,
        split_special_tokens=True,
        clean_up_tokenization_spaces=False,
        model_input_names=["input_ids", "attention_mask"],
    )

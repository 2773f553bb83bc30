"""Noisy parallel decoding (Gu et al. 2018): an autoregressive teacher picks among length candidates."""

from typing import Any, NamedTuple

import torch
from torch import Tensor


@torch.no_grad()
def teacher_scores(teacher: Any, tokenizer: Any, sources: list[str], candidates: list[str]) -> Tensor:
    """The teacher's mean token log-probability, end token included, as (sources, candidates a source).

    `candidates` lists each source's candidates in turn. They arrive as text and are tokenised by the
    teacher's own `tokenizer`, so it never scores another vocabulary's ids. One forced pass.
    """
    count = len(candidates) // len(sources)
    inputs = tokenizer(sources, padding=True, return_tensors="pt").to(teacher.device)
    targets = tokenizer(text_target=candidates, padding=True, return_tensors="pt").to(teacher.device)
    longest = getattr(teacher.config, "max_position_embeddings", None)
    labels, mask = targets["input_ids"][:, :longest], targets["attention_mask"][:, :longest]
    encoded = teacher.get_encoder()(input_ids=inputs["input_ids"], attention_mask=inputs["attention_mask"])
    start = torch.full_like(labels[:, :1], teacher.generation_config.decoder_start_token_id)
    logits = teacher(
        encoder_outputs=(encoded.last_hidden_state.repeat_interleave(count, dim=0),),
        attention_mask=inputs["attention_mask"].repeat_interleave(count, dim=0),
        decoder_input_ids=torch.cat([start, labels[:, :-1]], dim=1),
        use_cache=False,
    ).logits
    log_probs = logits.log_softmax(2, dtype=torch.float32).gather(2, labels[:, :, None])[:, :, 0]
    return (log_probs.masked_fill(mask == 0, 0).sum(1) / mask.sum(1)).view(-1, count)


class TeacherRanking(NamedTuple):
    teacher: Any
    teacher_tokenizer: Any
    tokenizer: Any  # The student's.
    prefix: str

    def scores(self, input_ids: Tensor, tokens: Tensor) -> Tensor:
        """`teacher_scores` of the student's (batch, candidates, slots) `tokens`."""
        sources, candidates = (
            self.tokenizer.batch_decode(ids.tolist(), skip_special_tokens=True)
            for ids in (input_ids, tokens.flatten(0, 1))
        )
        return teacher_scores(
            self.teacher, self.teacher_tokenizer, [self.prefix + s for s in sources], candidates
        )

"""The SynNAT mechanism: each slot chooses among its best tokens knowing the token chosen before it.

A node is one candidate token in one slot. Nodes get small vectors, all neighbouring pairs are scored
in one product, and the left-to-right choice shrinks to following pointers, which takes logarithmic
depth. Under CTC a slot's context is the last non-blank node, at most `window` slots back; after
`window` blanks in a row the last of them takes over.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_synnat import SynNATConfig


class TokenProjection(nn.Linear):
    """Projects shared embeddings. A module of its own so that an engine can tabulate it."""

    def forward(self, tokens: Tensor, embeddings: Tensor) -> Tensor:  # type: ignore[override]
        if tokens.numel() > len(embeddings):
            return functional.embedding(tokens, super().forward(embeddings))
        return super().forward(functional.embedding(tokens, embeddings))


class NeighbourHead(nn.Module):
    def __init__(self, config: SynNATConfig) -> None:
        super().__init__()
        self.config = config
        self.window = config.neighbour_window if config.ctc else 1
        hidden = 2 * config.neighbour_dim
        self.state = nn.Linear(config.d_model, hidden)
        self.token = TokenProjection(config.d_model, hidden, bias=False)
        self.as_context = nn.Linear(hidden, config.neighbour_dim)
        self.as_candidate = nn.Linear(hidden, config.neighbour_dim)
        # Equality has full rank, so repeating the context is scored apart: next to it, and across blanks.
        self.as_repeat = nn.Linear(hidden, 2)

    def _nodes(self, states: Tensor, tokens: Tensor, embeddings: Tensor) -> Tensor:
        """(batch, slots, d_model) and (batch, slots, candidates) -> (batch, slots, candidates, hidden)"""
        return (self.state(states)[:, :, None] + self.token(tokens, embeddings)).relu()

    def contestants(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Each slot's label, then its best tokens: twice as many as decoding keeps, for more to learn from."""
        rivals = logits.topk(min(2 * self.config.neighbour_candidates, logits.shape[2])).indices
        return torch.cat([labels[:, :, None], rivals], dim=2)

    def loss(
        self, states: Tensor, log_probs: Tensor, tokens: Tensor, counted: Tensor, embeddings: Tensor
    ) -> Tensor:
        """Summed cross-entropy of the labels among the contestants `tokens`, given the true context."""
        labels, rivals = tokens[:, :, 0], tokens[:, :, 1:]
        nodes = self._nodes(states, tokens, embeddings)
        origin = context_slots(labels, self.config.blank_id, self.window)
        contexts = self.as_context(nodes[:, :, 0]).take_along_dim(origin[:, :, None], dim=1)
        adjacent = origin == torch.arange(labels.shape[1], device=labels.device) - 1
        repeat = _repeat_score(self.as_repeat(nodes), adjacent[:, :, None])
        scores = _pair_scores(
            contexts[:, :, None],
            labels.gather(1, origin)[:, :, None],
            self.as_candidate(nodes),
            tokens,
            log_probs,
            repeat,
        )[:, :, 0]
        listed_twice = functional.pad(rivals == labels[:, :, None], (1, 0))
        losses = -scores.masked_fill(listed_twice, -torch.inf).log_softmax(2)[:, :, 0]
        return (losses * counted)[:, 1:].sum()

    def choose(
        self, states: Tensor, scores: Tensor, tokens: Tensor, embeddings: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Chooses greedily from left to right among `tokens`, (batch, slots, candidates), best first.

        Returns each slot's label and, without CTC, its log-probability among the candidates.
        """
        batch, slots, count = tokens.shape
        blank_id, window = self.config.blank_id, self.window
        nodes = self._nodes(states, tokens, embeddings)
        step = torch.arange(1, window + 1, device=tokens.device)
        ahead = torch.arange(slots, device=tokens.device)[:, None] + step  # (slots, window)
        inside = ahead.clamp(max=slots - 1).flatten()

        def following(x: Tensor) -> Tensor:
            # (batch, slots, candidates, ...) -> (batch, slots, window * candidates, ...)
            return x.index_select(1, inside).reshape(batch, slots, window * count, *x.shape[3:])

        adjacent = torch.arange(window * count, device=tokens.device) < count
        repeat = _repeat_score(following(self.as_repeat(nodes)), adjacent)
        next_tokens = following(tokens)
        pairs = _pair_scores(
            self.as_context(nodes),
            tokens,
            following(self.as_candidate(nodes)),
            next_tokens,
            following(scores),
            repeat,
        ).unflatten(3, (window, count))
        choice = pairs.argmax(4)  # (batch, slots, candidates, window)

        # Nodes are numbered slot by slot, so the smallest eligible successor is the nearest.
        end = slots * count
        node_tokens = functional.pad(tokens.flatten(1), (0, 1), value=blank_id)
        successors = (ahead[:, None] * count + choice).clamp(max=end).flatten(1)
        is_blank = (node_tokens.gather(1, successors) == blank_id).unflatten(1, (end, window))
        pointers = (
            successors.unflatten(1, (end, window)).masked_fill(is_blank & (step < window), 2**30).amin(2)
        )
        longest = self.config.slots_for(self.config.max_position_embeddings)
        path = follow(pointers, longest if torch.compiler.is_exporting() else slots)[:, :slots]

        path_slots = path.div(count, rounding_mode="trunc")
        labels = tokens.new_full((batch, slots + 1), blank_id).scatter(
            1, path_slots, node_tokens.gather(1, path)
        )
        step_log_probs = (
            pairs[:, :, :, 0].log_softmax(3).amax(3).flatten(1).gather(1, path.clamp(max=end - 1))
        )
        first_log_prob = scores[:, 0].float().log_softmax(1)[:, :1]
        return labels[:, :slots], torch.cat([first_log_prob, step_log_probs], dim=1)[:, :slots]


def _repeat_score(both: Tensor, adjacent: Tensor) -> Tensor:
    return torch.where(adjacent, both[..., 0], both[..., 1])


def _pair_scores(
    contexts: Tensor,
    context_tokens: Tensor,
    candidates: Tensor,
    tokens: Tensor,
    scores: Tensor,
    repeat: Tensor,
) -> Tensor:
    """Every candidate's score after every context: (batch, slots, contexts, candidates)."""
    repeats = context_tokens[:, :, :, None] == tokens[:, :, None]
    return (contexts @ candidates.transpose(2, 3)).float() + scores[:, :, None] + repeats * repeat[:, :, None]


def context_slots(labels: Tensor, blank_id: int, window: int) -> Tensor:
    """For each slot, the earlier slot whose label is its context. Slot 0 has none and gets itself."""
    slot = torch.arange(labels.shape[1], device=labels.device)
    last_token = (slot * (labels != blank_id)).cummax(1).values
    return functional.pad(slot - (slot - last_token) % window, (1, 0))[:, :-1]


def follow(pointers: Tensor, steps: int) -> Tensor:
    """At least the first `steps` nodes on the path from node 0, by pointer doubling.

    `pointers` is (batch, nodes); the value `nodes` stands for the end, where a path stays.
    """
    jump = torch.cat([pointers, torch.full_like(pointers[:, :1], pointers.shape[1])], dim=1)
    path = torch.zeros_like(jump[:, :1])
    for _ in range((steps - 1).bit_length()):
        path = torch.cat([path, jump.gather(1, path)], dim=1)
        jump = jump.gather(1, jump)
    return path

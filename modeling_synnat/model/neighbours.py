"""The SynNAT mechanism: each slot chooses among its best tokens knowing the token chosen before it.

A node is one candidate token in one slot. Nodes get small vectors, all neighbouring pairs are scored
in one product, and the left-to-right choice shrinks to following pointers, which takes logarithmic
depth. Under CTC a slot's context is the last non-blank node, at most `window` slots back; after
`window` blanks in a row the last of them takes over.

Against doubled words, a node also knows whether its token is written further back. Training reads that from the
reference; decoding, from the draft of each slot's best token, so that all slots still choose at once.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_synnat import SynNATConfig
from .ctc import surviving

# A search adds the slots' own scores to the head's a second time, so the context is given more weight.
CONTEXT_WEIGHT = 1.5


class TokenProjection(nn.Linear):
    """Projects shared embeddings. A class of its own for the sake of its first weights."""


class NeighbourHead(nn.Module):
    def __init__(self, config: SynNATConfig) -> None:
        super().__init__()
        self.config = config
        self.window = config.neighbour_window if config.ctc else 1
        hidden = 2 * config.neighbour_dim
        self.state = nn.Linear(config.d_model, hidden)
        self.token = TokenProjection(config.d_model, hidden, bias=False)
        self.token_table: nn.Module | None = None  # An engine may work `token` out for the whole vocabulary.
        self.as_context = nn.Linear(hidden, config.neighbour_dim)
        self.as_candidate = nn.Linear(hidden, config.neighbour_dim)
        # Equality has full rank, so repeating the context is scored apart: next to it, and across blanks.
        self.as_repeat = nn.Linear(hidden, 2)
        self.coverage = nn.Linear(hidden, 1) if config.neighbour_coverage else None

    def _nodes(self, states: Tensor, tokens: Tensor, embeddings: Tensor) -> Tensor:
        """(batch, slots, d_model) and (batch, slots, candidates) -> (batch, slots, candidates, hidden)"""
        if self.token_table is not None:
            vectors = self.token_table(tokens)
        elif tokens.numel() > len(embeddings):
            vectors = functional.embedding(tokens, self.token(embeddings))
        else:
            vectors = self.token(functional.embedding(tokens, embeddings))
        return (self.state(states)[:, :, None] + vectors).relu()

    @property
    def candidates(self) -> int:
        return min(self.config.neighbour_candidates, self.config.vocab_size)

    def _covered(
        self, scores: Tensor, nodes: Tensor, tokens: Tensor, labels: Tensor, weight: float
    ) -> Tensor:
        """`scores`, changed for each of `tokens` that the slots' `labels` have written already."""
        if self.coverage is None:
            return scores
        return scores + weight * self.coverage(nodes)[..., 0] * times_written(
            tokens, labels, self.config.blank_id
        )

    def _affinities(
        self, contexts: Tensor, context_tokens: Tensor, adjacent: Tensor, nodes: Tensor, tokens: Tensor
    ) -> Tensor:
        """What each context adds to each candidate's score: (batch, slots, contexts, candidates).

        `adjacent` is true for the contexts that stand in the slot just before their candidates.
        """
        repeat = self.as_repeat(nodes).transpose(2, 3)
        repeat = torch.where(adjacent[..., None], *repeat.chunk(2, dim=2))
        repeats = context_tokens[:, :, :, None] == tokens[:, :, None]
        return (contexts @ self.as_candidate(nodes).transpose(2, 3)).float() + repeats * repeat

    def loss(
        self,
        states: Tensor,
        scores: Tensor,
        tokens: Tensor,
        labels: Tensor,
        counted: Tensor,
        embeddings: Tensor,
    ) -> Tensor:
        """Summed cross-entropy of `labels` among each slot's best `tokens`, given the true context.

        A slot whose label is not among them is left out. Were the label added, the head would learn that a token
        with a low score is likely to be right.
        """
        nodes = self._nodes(states, tokens, embeddings)
        origin = context_slots(labels, self.config.blank_id, self.window)[:, :, None]
        contexts = self.as_context(self._nodes(states, labels[:, :, None], embeddings))
        contexts = contexts.take_along_dim(origin[..., None], dim=1)
        adjacent = origin == torch.arange(labels.shape[1], device=labels.device)[:, None] - 1
        affinities = self._affinities(contexts, labels[:, :, None].gather(1, origin), adjacent, nodes, tokens)
        log_probs = (self._covered(scores, nodes, tokens, labels, 1.0) + affinities[:, :, 0]).log_softmax(2)
        return -(log_probs * (tokens == labels[:, :, None]) * counted[:, :, None])[:, 1:].sum()

    def choose(
        self,
        states: Tensor,
        scores: Tensor,
        tokens: Tensor,
        mask: Tensor | None,
        embeddings: Tensor,
        scored: bool,
    ) -> tuple[Tensor, Tensor | None]:
        """Chooses from left to right among `tokens`, (batch, slots, candidates).

        Returns each slot's label and, if `scored`, its log-probability among the candidates.
        """
        _, slots, count = tokens.shape
        nodes = self._nodes(states, tokens, embeddings)
        scores = self._covered(scores, nodes, tokens, tokens[:, :, 0], self.config.neighbour_coverage)
        slot = torch.arange(slots, device=tokens.device)[:, None]
        # A slot's contexts are the nodes of the `window` slots before it, the nearest first.
        context = torch.arange(self.window * count, device=tokens.device)
        context_nodes = (
            (slot * count + (context % count - (context // count + 1) * count)).clamp(min=0).flatten()
        )

        def before(x: Tensor) -> Tensor:
            # (batch, slots, candidates, ...) -> (batch, slots, contexts, ...)
            return x.flatten(1, 2).index_select(1, context_nodes).unflatten(1, (slots, -1))

        affinities = self._affinities(
            before(self.as_context(nodes)), before(tokens), context < count, nodes, tokens
        )
        has_context = slot > 0
        affinities, scores = affinities * has_context[:, :, None], scores[:, :, None].float()
        if depth := self.config.neighbour_lookahead:
            steps = (CONTEXT_WEIGHT * affinities + scores).log_softmax(3) + scores
            totals = _look_ahead(
                steps if mask is None else steps.masked_fill(~mask[:, :, None, None], 0), depth
            )
        else:
            totals = affinities + scores
        next_contexts = choices = totals.argmax(3)  # (batch, slots, contexts)
        if self.config.ctc:
            # After a blank the context stays, one slot further back.
            stays = (tokens.gather(2, choices) == self.config.blank_id) & has_context
            next_contexts = torch.where(stays & (context < len(context) - count), context + count, choices)

        longest = self.config.slots_for(self.config.max_position_embeddings)
        path = follow(next_contexts, longest if torch.compiler.is_exporting() else slots)
        labels = tokens.gather(2, choices).flatten(1).gather(1, path)
        if not scored:
            return labels, None
        log_probs = (affinities + scores).log_softmax(3).gather(3, choices[:, :, :, None])
        return labels, log_probs.flatten(1).gather(1, path)


def _look_ahead(steps: Tensor, depth: int) -> Tensor:
    """Adds to each step, (batch, slots, contexts, candidates), the best `depth` steps that can follow it."""
    slots = steps.shape[1]
    # One more slot, where nothing is gained, follows the last one and itself.
    steps = functional.pad(steps, (0, 0, 0, 0, 0, 1))
    following = torch.arange(1, slots + 2, device=steps.device).clamp(max=slots)
    totals = steps
    for _ in range(depth):
        totals = steps + totals.amax(3).index_select(1, following)[:, :, None]
    return totals[:, :-1]


def times_written(tokens: Tensor, labels: Tensor, blank_id: int) -> Tensor:
    """How often, up to twice, `labels` emit each of (batch, slots, candidates) `tokens` two or more slots earlier."""
    slot = torch.arange(labels.shape[1], device=labels.device)
    emitted = labels.masked_fill(~surviving(labels, blank_id), -1).int()
    earlier = torch.where(slot[:, None] - slot >= 2, emitted[:, None], -1)
    return (tokens.int()[..., None] == earlier[:, :, None]).float().sum(3).clamp(max=2)


def context_slots(labels: Tensor, blank_id: int, window: int) -> Tensor:
    """For each slot, the earlier slot whose label is its context. Slot 0 has none and gets itself."""
    slot = torch.arange(labels.shape[1], device=labels.device)
    last_token = (slot * (labels != blank_id)).cummax(1).values
    return functional.pad(slot - (slot - last_token) % window, (1, 0))[:, :-1]


def follow(next_states: Tensor, max_slots: int) -> Tensor:
    """The path through (batch, slots, states) pointers, as indices into their flattened rows.

    All states of the first slot must agree on their successor. The last slot is joined to the first, so
    every walk falls in with the path within one lap, and each doubling of its length is a single gather.
    """
    _, slots, states = next_states.shape
    starts = torch.arange(slots, device=next_states.device) * states
    lap = starts[-1:] + states  # A tensor, because the exporter has no remainder by a symbolic size.
    jump = (next_states + ((starts + states) % lap)[:, None]).flatten(1)
    doublings = (max_slots - 1).bit_length()
    for _ in range(doublings):
        jump = jump.gather(1, jump)
    return jump.index_select(1, (starts - 2**doublings * states) % lap)

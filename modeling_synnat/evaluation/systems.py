"""The systems of the paper's comparison: what each one is, and what it is tested against."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class System:
    family: str
    config: dict[str, Any] = field(default_factory=dict)  # Over the recipe's student's.
    extra_layers: int = 0  # Decoder layers beyond the recipe's student's.
    one_seed: bool = False
    against: tuple[str, ...] = ()
    # These are made from another system: by fine-tuning it, or by letting the teacher rank its lengths.
    tunes: str | None = None
    ranks: str | None = None

    @property
    def autoregressive(self) -> bool:
        return self.family == AUTOREGRESSIVE


AUTOREGRESSIVE, BASELINE, OURS = "Autoregressive", "NAT and GLAT", "SynNAT"
TEACHER = "teacher"
_GLAT, _GLAT_CTC = {"ctc": False, "neighbour_head": False}, {"ctc": True, "neighbour_head": False}
_SYNNAT_CTC = {"ctc": True, "neighbour_head": True}

SYSTEMS = {
    TEACHER: System(AUTOREGRESSIVE, one_seed=True),
    "nat": System(BASELINE, _GLAT | {"glance_ratio": 0, "final_glance_ratio": 0}, one_seed=True),
    "glat": System(BASELINE, _GLAT),
    "glat_ctc": System(BASELINE, _GLAT_CTC),
    "synnat": System(OURS, {"ctc": False, "neighbour_head": True}, against=("glat", "glat_deep")),
    "synnat_ctc": System(
        OURS, _SYNNAT_CTC, against=("glat_ctc", "glat_ctc_deep", TEACHER, "ar_distilled", "ar_shallow")
    ),
    "synnat_ctc_folded": System(
        OURS, _SYNNAT_CTC | {"folded_decoder": True}, extra_layers=1, against=("synnat_ctc", "ar_shallow")
    ),
    # The controls: the baselines spend about the head's latency on another decoder layer.
    "glat_deep": System(BASELINE, _GLAT, extra_layers=1),
    "glat_ctc_deep": System(BASELINE, _GLAT_CTC, extra_layers=1),
    "ar_distilled": System(AUTOREGRESSIVE, one_seed=True),  # As deep as the teacher.
    "ar_shallow": System(AUTOREGRESSIVE, {"decoder_layers": 1}, one_seed=True),
    "synnat_ctc_tuned": System(OURS, tunes="synnat_ctc", against=("synnat_ctc", f"{TEACHER}, beam 4")),
    "glat_npd": System(BASELINE, ranks="glat"),
    "synnat_npd": System(OURS, ranks="synnat", against=("glat_npd",)),
}

"""Is a difference in BLEU more than the luck of the test set?"""

from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest

from modeling_synnat.text.lines import clean

RESAMPLES = 1000


def paired_bootstrap(
    system: list[str], baseline: list[str], references: list[str], tokenize: str = "13a"
) -> float:
    """The p-value of the difference in BLEU (Koehn 2004), as sacreBLEU computes it with its fixed seed."""
    system, baseline, references = (list(map(clean, texts)) for texts in (system, baseline, references))
    if system == baseline:
        return 1.0  # sacreBLEU counts only larger differences than none, and would call this significant.
    metrics = {"BLEU": BLEU(tokenize=tokenize, force=True, references=[references])}
    test = PairedTest([("baseline", baseline), ("system", system)], metrics, None, "bs", RESAMPLES)
    return float(test()[1]["BLEU"][1].p_value)  # type: ignore[union-attr, arg-type]

from collections import Counter

import toy

from modeling_synnat.data.corpus import open_corpus
from modeling_synnat.data.mixing import mix


def test_each_corpus_counts_by_its_weight_and_all_are_shuffled_together(tmp_path):
    specs = [toy.write_corpus(tmp_path / n, [(f"{n}{i}", f"{n}{i}!") for i in range(10)]) for n in "abc"]
    pairs = mix(open_corpus(specs, "de", "en"), [1, 0.3, 2.5])[:]
    counts = Counter(pairs["source"])
    by_corpus = [sorted(count for text, count in counts.items() if text[0] == name) for name in "abc"]
    assert by_corpus == [[1] * 10, [1] * 3, [2] * 5 + [3] * 5]
    assert pairs["target"] == [f"{source}!" for source in pairs["source"]]
    assert {source[0] for source in pairs["source"][:12]} > {"c"}
    first = mix(open_corpus(specs, "de", "en"), max_pairs=11)["source"]
    assert sorted(first) == [*(f"a{i}" for i in range(10)), "b0"]

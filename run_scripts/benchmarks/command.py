"""What `synnat translate` costs, as a whole process, from one sentence to a million.

    python run_scripts/benchmarks/command.py SENTENCES.de

Options after the file go to the command. A million short sentences take about ten minutes.
"""

import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import measure


def main(sentences: list[str], scratch: Path) -> None:
    def translate(name: str, count: int, separator: str, repeats: int = 1) -> None:
        with scratch.open("w", encoding="utf-8") as stream:
            stream.writelines(sentence + separator for sentence in islice(cycle(sentences), count))
        seconds, memory = min(
            measure("-m", "modeling_synnat", "translate", scratch, *sys.argv[2:]) for _ in range(repeats)
        )
        print(
            f"{name:<28} {scratch.stat().st_size / 1e6:6.2f} MB in {seconds:7.2f} s, peak {memory:4.0f} MB",
            flush=True,
        )

    print(
        f"Importing Marian: {min(measure('-c', 'from transformers import MarianMTModel') for _ in range(3))[0]:.2f} s"
    )
    translate("One sentence", 1, "\n", repeats=4)
    a_megabyte = round(1e6 * len(sentences) / len(" ".join(sentences).encode()))
    for count in (a_megabyte // 10, a_megabyte):
        translate(f"One line of {count} sentences", count, " ")
    for count in (100_000, 1_000_000):
        translate(f"{count} lines", count, "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).read_text(encoding="utf-8").splitlines(), Path(folder) / "input")

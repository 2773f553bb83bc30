import functools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

# Set before the libraries are imported. Parallel workers and subprocesses inherit the same scratch folder.
OWNS_SCRATCH = "SYNNAT_TEST_SCRATCH" not in os.environ
SCRATCH = Path(os.environ.get("SYNNAT_TEST_SCRATCH") or tempfile.mkdtemp(prefix="synnat-tests-"))
os.environ.update(
    SYNNAT_TEST_SCRATCH=str(SCRATCH),
    SYNNAT_CACHE=str(SCRATCH / "exports"),
    HF_HOME=str(SCRATCH / "hf"),
    HF_HUB_OFFLINE="1",
    OMP_NUM_THREADS="1",
)
for name in ("HF_TOKEN", "SYNNAT_TRACEBACK"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

VARIANTS = {
    "nat": {"ctc": False, "neighbour_head": False, "glance_ratio": 0, "final_glance_ratio": 0},
    "glat": {"ctc": False, "neighbour_head": False},
    "glat_ctc": {"neighbour_head": False},
    "synnat": {"ctc": False},
    "synnat_ctc": {},
    "folded": {"folded_decoder": True},
}


def pytest_unconfigure():
    if OWNS_SCRATCH:
        shutil.rmtree(SCRATCH)


@pytest.fixture(params=VARIANTS)
def variant(request):
    return request.param


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    import toy

    folder = tmp_path_factory.mktemp("toy")
    validation = list(dict.fromkeys(toy.pairs(60, seed=1)))[:41]
    toy.write_corpus(folder / "valid", validation)
    toy.write_corpus(folder / "train", [pair for pair in toy.pairs(1500, seed=0) if pair not in validation])
    return folder


@pytest.fixture(scope="session")
def trained(toy_data):
    """Gives the folder of a variant, or of the "teacher", trained on the toy task once for all tests."""
    import toy

    from modeling_synnat.training.run import train

    @functools.cache
    def folder(name):
        kind = {"architecture": "marian"} if name == "teacher" else {}
        with FileLock(SCRATCH / f"{name}.lock"):
            train(
                **toy.training_options(toy_data, VARIANTS.get(name), output_dir=str(SCRATCH / name), **kind)
            )
        return SCRATCH / name

    return folder


@pytest.fixture(scope="session")
def held_out(toy_data):
    """Sources and references that no toy model was trained on."""
    return [
        (toy_data / f"valid.{language}").read_text(encoding="utf-8").splitlines() for language in ("de", "en")
    ]


@pytest.fixture
def synnat(capsys):
    """Runs a command in this process, and gives what it printed."""
    from modeling_synnat.cli.main import main

    def run(*words):
        capsys.readouterr()
        main([str(word) for word in words])
        return capsys.readouterr().out

    return run

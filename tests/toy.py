"""A toy language pair that a tiny model learns in seconds: word for word, with the verb moved."""

import os
import random
import socket
import subprocess
import sys

SUBJECTS = {"Anna": "Anna", "Otto": "Otto", "Mutter": "Mother", "Vater": "Father", "Niemand": "Nobody"}
COLOURS = {
    "rote": "red",
    "blaue": "blue",
    "grüne": "green",
    "sehr große": "huge",
    "winzige": "very very small",
}
THINGS = {
    "Hunde": "dogs",
    "Bücher": "books",
    "Häuser": "houses",
    "Äpfel": "apples",
    "Bahnhöfe": "train stations",
}
VERBS = {"sehen": "see", "kaufen": "buy", "malen": "paint", "suchen": "look for", "zählen": "count"}

SHAPE = {
    "d_model": 48,
    "encoder_layers": 1,
    "encoder_ffn_dim": 96,
    "encoder_attention_heads": 2,
    "decoder_layers": 1,
    "decoder_ffn_dim": 96,
    "decoder_attention_heads": 2,
    "dropout": 0.0,
}


def pairs(count, seed):
    """Such as ("Otto will rote Hunde malen.", "Otto wants to paint red dogs.")."""
    rng, made = random.Random(seed), []
    for _ in range(count):
        subject, colour, thing, verb = (
            rng.choice(list(t.items())) for t in (SUBJECTS, COLOURS, THINGS, VERBS)
        )
        phrase = [f"{colour[side]} {thing[side]}" for side in (0, 1)] if rng.random() < 0.7 else thing
        made.append(
            (f"{subject[0]} will {phrase[0]} {verb[0]}.", f"{subject[1]} wants to {verb[1]} {phrase[1]}.")
        )
    return made


def write_corpus(prefix, rows):
    for side, language in enumerate(["de", "en"]):
        prefix.with_suffix(f".{language}").write_text(
            "".join(row[side] + "\n" for row in rows), encoding="utf-8"
        )
    return str(prefix)


def training_options(folder, config=None, **changes):
    """Options for `train` on the corpora that the `toy_data` fixture has put in `folder`."""
    return {
        "source_lang": "de",
        "target_lang": "en",
        "train_file": [str(folder / "train")],
        "validation_file": str(folder / "valid"),
        "config_overrides": ",".join(f"{name}={value}" for name, value in (SHAPE | (config or {})).items()),
        "vocab_size": 500,
        "max_tokens": 400,
        "max_steps": 300,
        "eval_steps": 0.5,
        "average_best": 1,
        "save_strategy": "no",
        "learning_rate": 0.01,
        "marker_rate": 0.0,
        "use_cpu": True,
        "bf16": False,  # The default depends on the machine.
        "disable_tqdm": True,
    } | changes


def as_flags(options):
    values = {name: value if isinstance(value, list) else [value] for name, value in options.items()}
    return [str(word) for name, value in values.items() for word in (f"--{name}", *value)]


def launch_twice(*words, fails=False):
    """Runs a script, or `-m` and a module, as two processes of one job."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    command = [*launch, "--main_process_port", port, *map(str, words)]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, env=environment)
    assert bool(done.returncode) == fails, done.stderr
    return done

"""Gives each bundled model the code that `trust_remote_code=True` loads. The rest is in setup.cfg."""

from pathlib import Path

from setuptools import setup

PACKAGE = Path(__file__).parent / "modeling_synnat"

for config in PACKAGE.glob("pretrained/*/config.json"):
    for source in PACKAGE.glob("model/[!_]*.py"):
        config.with_name(source.name).write_bytes(source.read_bytes())
setup()

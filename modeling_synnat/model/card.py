"""The part of a model card that follows from the config alone."""

import json
import re
from typing import Any

from huggingface_hub import ModelCard, ModelCardData

from .configuration_synnat import SynNATConfig

_BODY = """
# {title}

A non-autoregressive translation model ({variant}{direction}): it writes a whole sentence in one pass.
{mechanism}
## Use

With Transformers alone:

```python
from transformers import pipeline

translate = pipeline("translation", model={name}, trust_remote_code=True)
print(translate({example})[0]["translation_text"])
```

With the SynNAT package, which is faster and takes whole documents:

```python
from modeling_synnat import Translator

print(Translator({name}).translate({example}))
```
"""
_MECHANISM = (
    "The SynNAT paper's mechanism was not available to us, so the one here is this project's own design.\n"
)


def as_text(value: object) -> str:
    """`value` on one line, with nothing that Markdown or HTML would act on."""
    return re.sub(r"([\\`*_\[\]<>|&#~$])", r"\\\1", " ".join(str(value).split()))


def basic_card(
    config: SynNATConfig, repo_id: str, example: str | None = None, sections: str = "", **metadata: Any
) -> ModelCard:
    """`sections` is Markdown to append, and `metadata` are further fields of `ModelCardData`."""
    languages = [code for code in (config.source_lang, config.target_lang) if code]
    variant = "SynNAT" if config.neighbour_head else "GLAT" if config.glance_ratio else "NAT"
    body = _BODY.format(
        title=as_text(repo_id.rpartition("/")[2]),
        variant=variant + "+CTC" * config.ctc,
        direction=f", {' to '.join(map(as_text, languages))}" if len(languages) == 2 else "",
        mechanism=_MECHANISM if config.neighbour_head else "",
        name=json.dumps(repo_id),
        example=json.dumps(example or "A sentence in the source language.", ensure_ascii=False),
    )
    tags = ["synnat", "non-autoregressive"]
    # The Hub takes only ISO 639 codes, so pt-BR and eng_Latn lose their second part.
    codes = dict.fromkeys(re.split("[-_]", language)[0].lower() for language in languages)
    data = ModelCardData(
        language=[code for code in codes if re.fullmatch("[a-z]{2,3}", code)] or None,
        library_name="transformers",
        pipeline_tag="translation",
        tags=tags,
        **metadata,
    )
    credits = f"\n## Credits\n\n{as_text(config.credits)}\n" if config.credits else ""
    return ModelCard(f"---\n{data.to_yaml()}\n---\n{body}{sections}{credits}")

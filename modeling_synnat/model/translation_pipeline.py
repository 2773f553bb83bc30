"""`pipeline("translation")`, which Transformers 5 leaves to each model."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from transformers import AutoModelForSeq2SeqLM, Pipeline, pipelines

# Only sure ends: a full stop after a number or a short capitalised word may belong to an ordinal or a title.
_SENTENCE_END = re.compile(
    r"(?:(?<=[^\W\d_]{4}\.)|(?<=\b[a-zäöü]{2}\.)|(?<=\b[a-zäöü]{3}\.)|(?<=[!?]))\s+(?=\W?[^\W\da-zäöü])|(?<=[。！？])"
)


class TranslationPipeline(Pipeline):
    """Text in, `{"translation_text": ...}` out. Keyword arguments go to `generate`.

    A model drops words from anything much longer than it was trained on, so it gets a sentence at a time.
    """

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = False

    def __init__(self, model: Any, *args: Any, **kwargs: Any) -> None:
        # Registered, it is offered every model, and knows nothing of their prefixes and language codes.
        if model.config.model_type != "synnat":
            raise ValueError(f"This translation pipeline runs SynNAT models, not {model.config.model_type}.")
        super().__init__(model, *args, **kwargs)

    def _sanitize_parameters(self, **generation: Any) -> tuple[dict[str, Any], ...]:
        return {}, generation, {}

    def _pieces(self, sentence: str) -> Iterator[str]:
        """`sentence` in equal parts that the model can take, cut between words where there are any."""
        count = len(self.tokenizer.tokenize(sentence)) + 1
        if count <= self.model.config.max_segment_tokens or len(sentence) == 1:
            yield sentence
            return
        spaces = [found.start() for found in re.finditer(" ", sentence)] or [len(sentence) // 2]
        middle = min(spaces, key=lambda place: abs(2 * place - len(sentence)))
        yield from self._pieces(sentence[:middle].strip())
        yield from self._pieces(sentence[middle:].strip())

    def preprocess(self, text: str) -> dict[str, str]:
        return {"text": text}

    def _forward(self, inputs: dict[str, Any], **generation: Any) -> dict[str, list[str]]:
        texts = [inputs["text"]] if isinstance(inputs["text"], str) else inputs["text"]
        lines = [text.split("\n") for text in texts]
        pieces = [
            ((index, number), piece)
            for index, text in enumerate(lines)
            for number, line in enumerate(text)
            for sentence in filter(None, _SENTENCE_END.split(line.strip()))
            for piece in self._pieces(sentence.strip())
        ]
        outputs: list[str] = []
        for start in range(0, len(pieces), 64):
            sources = [piece for _, piece in pieces[start : start + 64]]
            batch = self.tokenizer(sources, padding=True, return_tensors="pt").to(self.model.device)
            ids = self.model.generate(**batch, tokenizer=self.tokenizer, **generation)
            decoded = self.tokenizer.batch_decode(ids, skip_special_tokens=True)
            outputs += [output or source for source, output in zip(sources, decoded, strict=True)]
        for (index, number), group in groupby(zip(pieces, outputs, strict=True), key=lambda item: item[0][0]):
            lines[index][number] = " ".join(output for _, output in group)
        return {"texts": ["\n".join(text) for text in lines]}

    def postprocess(self, outputs: dict[str, Any]) -> dict[str, str]:
        text = outputs["texts"]
        return {"translation_text": text if isinstance(text, str) else text[0]}

    def __call__(self, texts: Any, **options: Any) -> Any:
        results = super().__call__(texts, **options)
        return [results] if isinstance(texts, str) else results


# A config names its pipeline too, but that counts only where the model is given by name.
if "translation" not in pipelines.PIPELINE_REGISTRY.get_supported_tasks():
    pipelines.PIPELINE_REGISTRY.register_pipeline(
        "translation", TranslationPipeline, pt_model=AutoModelForSeq2SeqLM
    )
    # Newer releases refuse the name before they look it up.
    getattr(pipelines, "REMOVED_TASKS", {}).pop("translation", None)

"""`pipeline("translation")`, which Transformers 5 leaves to each model."""

from typing import Any

from transformers import Pipeline


class TranslationPipeline(Pipeline):
    """One sentence in, `{"translation_text": ...}` out. Keyword arguments go to `generate`."""

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = False

    def _sanitize_parameters(self, **generation: Any) -> tuple[dict[str, Any], ...]:
        return {}, generation, {}

    def preprocess(self, text: str) -> Any:
        return self.tokenizer(text, return_tensors="pt")

    def _forward(self, inputs: Any, **generation: Any) -> dict[str, Any]:
        return {"ids": self.model.generate(**inputs, tokenizer=self.tokenizer, **generation)}

    def postprocess(self, outputs: dict[str, Any]) -> dict[str, str]:
        return {"translation_text": self.tokenizer.decode(outputs["ids"][0], skip_special_tokens=True)}

    def __call__(self, texts: Any, **options: Any) -> Any:
        results = super().__call__(texts, **options)
        return [results] if isinstance(texts, str) else results

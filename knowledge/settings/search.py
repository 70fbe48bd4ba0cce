"""`[search]` in onrecord.toml."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .. import registry
from .section import Location, Section

_LOCAL = ("auto", "static", "onnx", "none")


class ModelSettings(Section):
    """An ONNX model, from the Hugging Face hub by name or from a folder."""

    model: str | None = None
    folder: Location | None = None
    file: str | None = None  # the .onnx file within it, when it is not one of the usual ones


class EmbeddingSettings(ModelSettings):
    provider: str = "auto"  # a local one, or any registered provider that can embed
    base_url: str | None = None
    api_key_env: str | None = None  # the name of the variable that holds the key
    dimensions: int | None = Field(default=None, gt=0)
    query_prefix: str = ""
    document_prefix: str = ""
    pooling: Literal["mean", "cls"] = "mean"
    turns: bool = True  # False: only records use this model, and turns keep the built-in vectors
    min_similarity: float | None = Field(default=None, gt=0, le=1)  # a cosine that is relevant by itself

    @property
    def remote(self) -> bool:
        return self.provider not in _LOCAL

    @model_validator(mode="after")
    def _names_its_model(self) -> Self:
        if self.remote and not (registry.has("providers", self.provider) and _embeds(self.provider)):
            raise ValueError(f"provider should be one of {_choices(*_LOCAL)}")
        if self.provider in ("auto", "static", "none"):
            if self.model or self.folder:
                raise ValueError(f"a model needs a provider, one of {_choices('onnx')}")
        elif not (self.model or (self.provider == "onnx" and self.folder)):
            raise ValueError(f"the provider {self.provider} needs a model")
        for key in getattr(registry.load("providers", self.provider), "embedding_needs", ()) if self.remote else ():
            if not getattr(self, key):
                raise ValueError(f"the provider {self.provider} needs a {key}")
        return self


def _embeds(provider: str) -> bool:
    return hasattr(registry.load("providers", provider), "embed")


def _choices(*local: str) -> str:
    return ", ".join([*local, *filter(_embeds, registry.names("providers"))])


class RerankerSettings(ModelSettings):
    depth: int = Field(default=30, ge=2, le=200)  # how many of the best results it reads

    @property
    def configured(self) -> bool:
        return bool(self.model or self.folder)

    @property
    def reads(self) -> int:
        return self.depth if self.configured else 0


class SearchSettings(Section):
    embedding: EmbeddingSettings = EmbeddingSettings()
    reranker: RerankerSettings = RerankerSettings()

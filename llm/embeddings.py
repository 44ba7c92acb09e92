"""Embeddings for memory: from an OpenAI-compatible endpoint, a local ONNX model, or any LangChain class."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from langchain_core.embeddings import Embeddings

from ..runtime.errors import CallFailed, PassingFault, UsageError
from ..runtime.meter import Meter
from ..runtime.settings import Operator, Settings
from ..runtime.settings.chat import EmbeddingOptions
from ..runtime.text import describe, estimate_tokens, most_tokens
from ..runtime.usage import Charge
from ..runtime.workers.loop import shared
from ..runtime.workers.retry import with_retries
from .faults import Filtered, classify
from .models import connections
from .prices import cost
from .providers import OPENAI

OPENAI_EMBEDDINGS = "text-embedding-3-small"
HOW_TO_ADD_EMBEDDINGS = "Set FANFOLD_EMBEDDING_MODEL or FANFOLD_LOCAL_EMBEDDINGS to recall by meaning."
_BATCH = 32
_LOCAL_FILES = ["tokenizer.json", "onnx/model.onnx"]
_LOCAL_TOKENS = 256

# Endpoints take different numbers of texts at once, and say so only by refusing a batch.
_batch_sizes: dict[str, int] = {}


class LocalEmbeddings(Embeddings):
    """A sentence-transformers model in ONNX, such as Xenova/all-MiniLM-L6-v2, with mean pooling."""

    def __init__(self, model: str) -> None:
        """`model` is a folder with tokenizer.json and onnx/model.onnx, or a Hugging Face name to download once."""
        try:
            import onnxruntime
            from tokenizers import Padding, Tokenizer, Truncation
        except ImportError:
            raise UsageError("Local embeddings need an extra: pip install 'fanfold[embeddings]'") from None
        self.model = model
        vocabulary, weights = (_model_file(model, name) for name in _LOCAL_FILES)
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=_LOCAL_TOKENS), Padding()
        self._tokenizer = tokenizer.compile()
        options = cast("Any", onnxruntime.SessionOptions())
        # By default its idle threads spin, and take the processor from the rest of the turn.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session: Any = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        import numpy as np

        encoded = self._tokenizer.encode_batch(texts)
        fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
        inputs = {
            wanted.name: np.array([getattr(text, fields[wanted.name]) for text in encoded], np.int64)
            for wanted in self._session.get_inputs()
        }
        tokens, mask = self._session.run(None, inputs)[0], inputs["attention_mask"][..., None]
        return ((tokens * mask).sum(1) / mask.sum(1)).tolist()

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


@dataclass(frozen=True)
class Embedder:
    """Embedding calls for one step: retried, timed, and charged to `meter` by an estimate of their tokens."""

    model: Embeddings
    settings: Settings
    operator: Operator
    meter: Meter

    @property
    def name(self) -> str:
        return str(getattr(self.model, "model", None) or getattr(self.model, "model_name", type(self.model).__name__))

    async def documents(self, texts: Sequence[str]) -> list[list[float]]:
        vectors: list[list[float]] = []
        size = _batch_sizes.get(self.name, _BATCH)
        while batch := list(texts[len(vectors) : len(vectors) + size]):
            try:
                vectors += await self._embed(batch, is_query=False)
            except CallFailed as error:
                if len(batch) == 1 or isinstance(error, PassingFault | Filtered) or not error.unbilled:
                    raise
                size = len(batch) // 2
        _batch_sizes[self.name] = size
        return vectors

    async def query(self, text: str) -> list[float]:
        return (await self._embed([text], is_query=True))[0]

    async def _embed(self, texts: list[str], *, is_query: bool) -> list[list[float]]:
        if isinstance(self.model, LocalEmbeddings):
            return await self.model.aembed_documents(texts)
        worst_case = await self._charge(sum(map(most_tokens, texts)))
        likely = await self._charge(sum(map(estimate_tokens, texts)))

        async def attempt() -> list[list[float]]:
            async with self.meter.paying_at_most(worst_case if self.meter.is_capped else likely) as bill:
                vectors = await self._call(texts, is_query)
                bill.charge = likely
                return vectors

        async with self.meter.until_deadline():
            vectors = await with_retries(attempt, self.settings)
        if len(vectors) != len(texts):
            raise CallFailed(f"The embedding model {self.name} gave {len(vectors)} vectors for {len(texts)} texts")
        return vectors

    async def _charge(self, read: int) -> Charge:
        dollars = await asyncio.to_thread(cost, self.name, self.operator, read, 0)
        return Charge(role="embeddings", input_tokens=read, output_tokens=0, search_credits=0, dollars=dollars)

    async def _call(self, texts: list[str], is_query: bool) -> list[list[float]]:
        caller = f"The embedding model {self.name}"
        try:
            async with asyncio.timeout(self.settings.tool_timeout):
                if is_query:
                    return [await self.model.aembed_query(texts[0])]
                return await self.model.aembed_documents(texts)
        except TimeoutError:
            raise PassingFault(f"{caller} took over {self.settings.tool_timeout:g} s") from None
        except Exception as error:  # noqa: BLE001 (every provider has error classes of its own)
            raise classify(error, caller) from None


async def configured_embeddings(options: EmbeddingOptions, *, chats_with_openai: bool) -> Embeddings | None:
    """With none named, OpenAI's are used only if the conversation goes to OpenAI anyway."""
    if local := options.local_embeddings:
        return await shared(("embeddings", local), lambda: LocalEmbeddings(local))
    url = options.embedding_url or OPENAI.url or None
    # The chat model's key goes to no other endpoint.
    key = os.environ.get("FANFOLD_EMBEDDING_API_KEY" if options.embedding_url else "OPENAI_API_KEY")
    name = options.embedding_model or (OPENAI_EMBEDDINGS if chats_with_openai and key and not url else None)
    if not name:
        return None
    if not (key or url):
        raise UsageError(f"The embedding model {name} has no endpoint. Set FANFOLD_EMBEDDING_URL or OPENAI_API_KEY.")

    def build() -> Embeddings:
        from langchain_openai import OpenAIEmbeddings
        from pydantic import SecretStr

        # Checking lengths would download a tokenizer, and send token ids that other endpoints refuse.
        return OpenAIEmbeddings(
            model=name,
            api_key=SecretStr(key or "unused"),
            base_url=url,
            max_retries=0,
            check_embedding_ctx_length=False,
            **clients,
        )

    clients = await connections()
    return await shared(("embeddings", name, key, url), build)


def _model_file(model: str, name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # pyright: ignore[reportUnknownVariableType]

    try:
        if (folder := Path(model).expanduser()).is_dir():
            return str((folder / name).resolve(strict=True))
        cached = try_to_load_from_cache(model, name)
        return cached if isinstance(cached, str) else hf_hub_download(model, name)
    except Exception as error:  # noqa: BLE001 (the hub's errors share no base class)
        remedy = "Check FANFOLD_LOCAL_EMBEDDINGS."
        raise UsageError(f"The embedding model {model} has no {name} ({describe(error)}). {remedy}") from None

"""Which model plays a role, and what is known about it."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from langchain_core.language_models import BaseChatModel

from ..runtime.errors import CallFailed, UsageError
from ..runtime.settings import Settings
from ..runtime.settings.common import DEFAULT_MODEL
from ..runtime.tls import tls
from ..runtime.workers.loop import shared

ModelChoice = str | BaseChatModel
HOW_TO_ADD_A_MODEL = "Set OPENAI_API_KEY, or OPENAI_BASE_URL and FANFOLD_MODEL for any compatible endpoint."
_UNKNOWN_CONTEXT_TOKENS = 32_000
_CONNECT_SECONDS = 15


class NoModel(CallFailed):
    """No model is configured, and the graph was told to manage without."""


@dataclass(frozen=True)
class Models:
    default: ModelChoice | None = None
    by_role: Mapping[str, ModelChoice] = field(default_factory=dict[str, ModelChoice])
    required: bool = True

    def __post_init__(self) -> None:
        choices: list[object] = [self.default, *self.by_role.values()]
        if odd := [choice for choice in choices if not isinstance(choice, ModelChoice | None)]:
            raise UsageError(
                f"A {type(odd[0]).__name__} is not a chat model. "
                "Give a name, or the model itself without .bind(), .with_retry() or the like."
            )

    async def get(self, role: str, settings: Settings) -> BaseChatModel:
        choice = settings.for_role(role, "model") or self.by_role.get(role) or settings.model or self.default
        if isinstance(choice, BaseChatModel):
            return choice
        key, url = os.environ.get("OPENAI_API_KEY", "").strip(), endpoint()
        if not (key or url):
            kind = UsageError if self.required or choice else NoModel
            raise kind(f"No model is configured. {HOW_TO_ADD_A_MODEL}")
        if not re.fullmatch("[ -~]*", key):
            raise UsageError("OPENAI_API_KEY holds a character that no key has. Copy it again.")
        if url and not re.fullmatch(r"https?://(\S*@)?([\w.-]+|\[[\w:]+\])(:\d{1,5})?(/\S*)?", url):
            raise UsageError("OPENAI_BASE_URL is not an address. Write it like http://localhost:8080/v1.")
        return await _openai_model(choice or DEFAULT_MODEL, key, url)


def endpoint() -> str | None:
    return (os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE") or "").strip() or None


def model_name(model: BaseChatModel) -> str:
    return str(getattr(model, "model_name", None) or getattr(model, "model", None) or type(model).__name__)


def openai_client(model: object) -> Any:
    """None unless the model is ChatOpenAI or one of its kin."""
    return getattr(model, "root_async_client", None)


def address(model: BaseChatModel) -> tuple[str, str]:
    """The endpoint, if it is known, and the model's name."""
    return str(getattr(openai_client(model), "base_url", "")).rstrip("/"), model_name(model)


def context_tokens(model: BaseChatModel, settings: Settings) -> int:
    return settings.context_tokens or (model.profile or {}).get("max_input_tokens") or _UNKNOWN_CONTEXT_TOKENS


async def connections() -> dict[str, Any]:
    """Options for langchain-openai's classes, each of which would otherwise load the certificates for itself."""

    def connect() -> dict[str, Any]:
        from openai import DefaultAsyncHttpxClient, DefaultHttpxClient

        options: dict[str, Any] = {"verify": tls(), "proxy": os.environ.get("OPENAI_PROXY") or None}
        return {
            "http_client": DefaultHttpxClient(**options),  # never used, but always built
            "http_async_client": DefaultAsyncHttpxClient(**options),
            "openai_proxy": None,  # refused beside a client
        }

    return await shared("model connections", connect, lambda options: options["http_async_client"].aclose())


async def _openai_model(name: str, key: str | None, url: str | None) -> BaseChatModel:
    def build() -> BaseChatModel:
        from langchain_openai import ChatOpenAI
        from pydantic import SecretStr

        return ChatOpenAI(
            model=name,
            api_key=SecretStr(key or "unused"),  # the client insists on one; local servers do not
            base_url=url,
            http_socket_options=(),  # they are for its own client, and it warns of them wherever a proxy is set
            max_retries=0,
            timeout=(_CONNECT_SECONDS, None, None, None),
            stream_usage=True,
            stream_chunk_timeout=None,
            use_responses_api=False if url else None,
            **options,
        )

    options = await connections()
    return await shared(("model", name, key, url), build)

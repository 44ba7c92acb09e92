"""Which model plays a role, and what is known about it."""

import asyncio
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr, ValidationError

from ..runtime.errors import CallFailed, UsageError
from ..runtime.settings import Operator, Settings
from ..runtime.text import describe
from ..runtime.tls import tls
from ..runtime.upstream import on_a_server
from ..runtime.workers.loop import shared
from .prices import Offer, listed_context
from .providers import CONNECT_SECONDS, OPENAI, Provider, chosen, provider_of

ModelChoice = str | BaseChatModel
HOW_TO_ADD_A_MODEL = (
    "Set OPENAI_API_KEY / ANTHROPIC_API_KEY / GEMINI_API_KEY, "
    "or OPENAI_BASE_URL and FANFOLD_MODEL for any compatible endpoint."
)
_UNKNOWN_CONTEXT_TOKENS = 32_000
_OLLAMA_PORT = 11434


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
        # LangChain's list of providers has to be imported, and only a name with a colon needs it.
        found = await asyncio.to_thread(chosen, choice) if choice and ":" in choice else chosen(choice)
        if not found:
            kind = UsageError if self.required or choice else NoModel
            raise kind(f"No model is configured. {HOW_TO_ADD_A_MODEL}")
        provider, name = found
        _check_variables(provider)
        if on_a_server() and not (provider.key or provider.url or self._is_the_operators(choice)):
            # It would run on the server's own cloud account, or download a model to its disk.
            raise UsageError(f"The operator has not set up {provider.name}. Add {choice} to FANFOLD_ALLOWED_MODELS.")
        if provider is OPENAI:
            return await _openai_model(name, provider.key, provider.url or None)
        key = "model", provider.name, name, provider.key, provider.url
        return await shared(key, lambda: _other_model(provider, name), _close)

    def _is_the_operators(self, choice: str | None) -> bool:
        in_variables = [value for name, value in os.environ.items() if re.fullmatch(r"FANFOLD_\w*MODEL", name)]
        return choice in (self.default, *self.by_role.values(), *in_variables, *Operator.load().allowed_models)


def model_name(model: BaseChatModel) -> str:
    return _first_text(model, "model_name", "model", "model_id", "deployment_name") or type(model).__name__


def openai_client(model: object) -> Any:
    """None unless the model is ChatOpenAI or one of its kin."""
    return getattr(model, "root_async_client", None)


def address(model: BaseChatModel) -> tuple[str, str]:
    """The endpoint, if it is known, and the model's name."""
    if client := openai_client(model):
        url = str(client.base_url)
    else:
        url = _first_text(model, "anthropic_api_url", "base_url", "endpoint_url") or provider_of(model).url
    return url.rstrip("/"), model_name(model)


def host_of(model: BaseChatModel) -> str | None:
    return urlsplit(address(model)[0]).hostname


def offer_of(model: BaseChatModel) -> Offer:
    (url, name), provider = address(model), provider_of(model)
    by_ollama = provider.name == "ollama" or f":{_OLLAMA_PORT}/" in url
    in_its_cloud = name.endswith("cloud") or host_of(model) == "ollama.com"
    return Offer(name, url, provider.listed_as, is_local=by_ollama and not in_its_cloud)


async def context_tokens(model: BaseChatModel, settings: Settings) -> int:
    stated = settings.context_tokens or getattr(model, "num_ctx", None) or (model.profile or {}).get("max_input_tokens")
    return stated or await asyncio.to_thread(listed_context, offer_of(model)) or _UNKNOWN_CONTEXT_TOKENS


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


def _first_text(model: BaseChatModel, *fields: str) -> str | None:
    return next((value for field in fields if isinstance(value := getattr(model, field, None), str) and value), None)


def _check_variables(provider: Provider) -> None:
    # A compatible server of one's own needs no key.
    if provider.keys and not (provider.key or (provider is OPENAI and provider.url)):
        raise UsageError(f"There is no key for {provider.name}. Set {provider.key_variable}.")
    if not re.fullmatch("[ -~]*", provider.key):
        raise UsageError(f"{provider.key_variable} holds a character that no key has. Copy it again.")
    is_address = re.fullmatch(r"https?://(\S*@)?([\w.-]+|\[[\w:]+\])(:\d{1,5})?(/\S*)?", provider.url)
    # OLLAMA_HOST is commonly a bare host and port.
    if provider.url and not is_address and provider.name != "ollama":
        raise UsageError(f"{provider.url_variable} is not an address. Write it like http://localhost:8080/v1.")


def _other_model(provider: Provider, name: str) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    try:
        return cast("BaseChatModel", init_chat_model(name, model_provider=provider.name, **provider.options()))
    except ImportError:
        raise UsageError(f"Models from {provider.name} need a package: {provider.how_to_install}") from None
    except Exception as error:  # noqa: BLE001 (each integration checks its set-up in its own way)
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise UsageError(f"{provider.name}:{name} cannot be set up: {describe(cause)}") from None


async def _close(model: BaseChatModel) -> None:
    if connections := getattr(model, "http_async_client", None):
        await connections.aclose()


async def _openai_model(name: str, key: str | None, url: str | None) -> BaseChatModel:
    def build() -> BaseChatModel:
        from langchain_openai import ChatOpenAI

        return ChatOpenAI(
            model=name,
            api_key=SecretStr(key or "unused"),  # the client insists on one; local servers do not
            base_url=url,
            http_socket_options=(),  # they are for its own client, and it warns of them wherever a proxy is set
            max_retries=0,
            timeout=(CONNECT_SECONDS, None, None, None),
            stream_usage=True,
            stream_chunk_timeout=None,
            use_responses_api=False if url else None,
            **options,
        )

    options = await connections()
    return await shared(("model", name, key, url), build)

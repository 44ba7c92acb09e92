"""The providers that a model's name can stand for, and the variables that set each one up."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from langchain_core.language_models import BaseChatModel

from ..runtime.errors import UsageError
from ..runtime.settings.common import DEFAULT_MODEL
from ..runtime.tls import tls
from ..runtime.upstream import chat_model_packages

CONNECT_SECONDS = 15


@dataclass(frozen=True)
class Provider:
    """`name` is the prefix in `anthropic:claude-sonnet-5-6`, as LangChain's `init_chat_model` spells it."""

    name: str
    model_class: str = ""
    keys: tuple[str, ...] = ()
    urls: tuple[str, ...] = ()
    extra: str | None = None
    default_model: str | None = None
    # What genai-prices calls it.
    listed_as: str | None = None
    # For its class. Retries and timeouts are fanfold's to count, so the client's own are turned off.
    options: Callable[[], Mapping[str, Any]] = field(default=dict[str, Any])

    @property
    def key(self) -> str:
        return _first_set(self.keys)

    @property
    def url(self) -> str:
        return _first_set(self.urls)

    @property
    def key_variable(self) -> str | None:
        return _variable_in_use(self.keys)

    @property
    def url_variable(self) -> str | None:
        return _variable_in_use(self.urls)

    @property
    def how_to_install(self) -> str:
        return "pip install " + (f"'fanfold[{self.extra}]'" if self.extra else chat_model_packages()[self.name])


def _anthropic_options() -> dict[str, Any]:
    from anthropic import DefaultAsyncHttpxClient, Timeout

    connections = DefaultAsyncHttpxClient(verify=tls(), proxy=os.environ.get("ANTHROPIC_PROXY") or None)
    return {
        "http_async_client": connections,
        "anthropic_proxy": None,
        "max_retries": 0,
        "timeout": Timeout(None, connect=CONNECT_SECONDS),
        "stream_chunk_timeout": None,
        # Anthropic asks that long replies be streamed, since networks drop a connection that stays silent.
        "streaming": True,
    }


def _azure_options() -> dict[str, Any]:
    version = os.environ.get("OPENAI_API_VERSION") or "2025-04-01-preview"
    return {
        "api_version": version,
        "base_url": None,  # Left to itself, the client could pick up OpenAI's address and send this key there.
        "max_retries": 0,
        "timeout": (CONNECT_SECONDS, None, None, None),
        "stream_chunk_timeout": None,
    }


OPENAI = Provider(
    "openai", "ChatOpenAI", ("OPENAI_API_KEY",), ("OPENAI_BASE_URL", "OPENAI_API_BASE"), default_model=DEFAULT_MODEL
)
_OTHERS = (
    Provider(
        "anthropic",
        "ChatAnthropic",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"),
        extra="anthropic",
        default_model="claude-sonnet-5-6",
        listed_as="anthropic",
        options=_anthropic_options,
    ),
    Provider(
        "google_genai",
        "ChatGoogleGenerativeAI",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        ("GOOGLE_GEMINI_BASE_URL",),
        extra="google",
        default_model="gemini-3.8-flash",
        listed_as="google",
        options=lambda: {"max_retries": 1},  # It counts attempts, and takes 0 for its default.
    ),
    Provider("ollama", "ChatOllama", urls=("OLLAMA_HOST",), extra="ollama"),
    Provider(
        "azure_openai",
        "AzureChatOpenAI",
        ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        ("AZURE_OPENAI_ENDPOINT",),
        listed_as="azure",
        options=_azure_options,
    ),
    Provider(
        "bedrock_converse",
        "ChatBedrockConverse",
        urls=("AWS_ENDPOINT_URL_BEDROCK_RUNTIME",),
        extra="aws",
        listed_as="aws",
        options=lambda: {"max_retries": 0, "timeout": 3600},  # botocore would give up on a reply after 60 s.
    ),
    Provider("deepseek", "ChatDeepSeek", ("DEEPSEEK_API_KEY",), listed_as="deepseek"),
    Provider("fireworks", "ChatFireworks", ("FIREWORKS_API_KEY",), listed_as="fireworks"),
    Provider("groq", "ChatGroq", ("GROQ_API_KEY",), listed_as="groq"),
    Provider("mistralai", "ChatMistralAI", ("MISTRAL_API_KEY",), listed_as="mistral"),
    Provider("openrouter", "ChatOpenRouter", ("OPENROUTER_API_KEY",), listed_as="openrouter"),
    Provider("together", "ChatTogether", ("TOGETHER_API_KEY",), listed_as="together"),
    Provider("xai", "ChatXAI", ("XAI_API_KEY",), listed_as="x-ai"),
)
_BY_NAME = {provider.name: provider for provider in (OPENAI, *_OTHERS)}
MODEL_VARIABLES = [name for provider in _BY_NAME.values() for name in (*provider.keys, *provider.urls)]
_BY_CLASS = {provider.model_class: provider for provider in _BY_NAME.values()}


def chosen(choice: str | None) -> tuple[Provider, str] | None:
    """The provider and its own name for the model, or None if nothing is set up that could serve the choice."""
    prefix, _, name = (choice or "").partition(":")
    if name and (prefix in _BY_NAME or prefix in chat_model_packages()):
        return _BY_NAME.get(prefix, Provider(prefix)), name
    if OPENAI.key or OPENAI.url:
        return OPENAI, choice or DEFAULT_MODEL
    ready = [(provider, name) for provider in _OTHERS if provider.key and (name := choice or provider.default_model)]
    if len(ready) > 1:
        names = " or ".join(f"{provider.name}:{name}" for provider, name in ready)
        raise UsageError(f"The keys of several providers are set. Choose one with --model {names}.")
    return ready[0] if ready else None


def provider_of(model: BaseChatModel) -> Provider:
    known = next((_BY_CLASS[kind.__name__] for kind in type(model).__mro__ if kind.__name__ in _BY_CLASS), None)
    return known or Provider("", keys=tuple(model.lc_secrets.values()))


def _first_set(variables: tuple[str, ...]) -> str:
    return os.environ.get(_variable_in_use(variables) or "", "").strip()


def _variable_in_use(variables: tuple[str, ...]) -> str | None:
    return next((name for name in variables if os.environ.get(name, "").strip()), next(iter(variables), None))

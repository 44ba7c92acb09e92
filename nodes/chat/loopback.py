"""Whether a model's endpoint is on this machine, going by its address alone."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel

from ...llm.models import address, offer_of


def is_on_loopback(model: BaseChatModel) -> bool:
    url, name = address(model)
    if name.endswith("cloud"):  # Ollama passes these on to its own servers.
        return False
    # Ollama's address may be a bare host and port, or left out.
    if not (host := urlsplit(url if "://" in url else f"//{url}").hostname):
        return offer_of(model).is_local
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"

"""Whose certificates are trusted, for models, searches and pages alike."""

import ssl
from functools import cache


@cache
def tls() -> ssl.SSLContext:
    """The system's authorities, or SSL_CERT_FILE. Loaded once, because that takes longer than a request."""
    from httpx2 import create_ssl_context

    return create_ssl_context()

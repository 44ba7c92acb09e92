"""Where a user's things are in a LangGraph store."""

from hashlib import sha256


def user_namespace(user: str) -> tuple[str, ...]:
    """Everything stored for a user is under this. It is a digest because stores give dots and wildcards a meaning."""
    return "fanfold", "users", sha256(user.encode(errors="surrogatepass")).hexdigest()[:32]

"""Where a server's users are listed, and where their things are in a LangGraph store."""

from hashlib import sha256

USERS = "FANFOLD_USERS"


def user_namespace(user: str) -> tuple[str, ...]:
    """Everything stored for a user is under this. It is a digest because stores give dots and wildcards a meaning."""
    return "fanfold", "users", sha256(user.encode(errors="surrogatepass")).hexdigest()[:32]

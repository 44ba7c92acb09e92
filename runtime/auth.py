"""Authentication for a LangGraph server: each user sees only their own threads, runs, crons, assistants and memory.

Nothing here may fail on import, because Aegra then serves everyone. A bad configuration refuses each request instead.
"""

import json
import logging
import os
import re
from collections.abc import Awaitable, Callable, Mapping
from functools import lru_cache
from hashlib import sha256
from typing import Any, cast

from langgraph_sdk import Auth
from langgraph_sdk.auth.types import AuthContext, MinimalUserDict, StudioUser

from .errors import UsageError
from .server.users import USERS, user_namespace

_KEY = re.compile(r"[!-~]{20,}")
# Aegra's own assistants belong to a user of this name.
_SERVER = "system"

_log = logging.getLogger(__name__)


def create_auth(identify: Callable[[str], Awaitable[str | None]]) -> Auth:
    """`identify` turns a request's key or token into the name of its user, or None to refuse it."""

    async def authenticate(headers: Mapping[Any, Any]) -> MinimalUserDict:
        user = await identify(_credential(headers))
        if not user or user == _SERVER:
            raise _refusal(401, "The key is missing or unknown. Send yours as `x-api-key` or as a bearer token.")
        return {"identity": user}

    auth = Auth()
    auth.authenticate(authenticate)
    auth.on(_authorize)
    return auth


async def listed_user(key: str) -> str | None:
    """The user whose key this is in FANFOLD_USERS."""
    try:
        users = _users_by_digest(os.environ.get(USERS, ""))
    except UsageError as error:
        _log.error("Every request is refused. %s", error)
        raise _refusal(401, f"This server refuses everyone until its operator mends {USERS}. See its log.") from None
    return users.get(_digest(key))


@lru_cache(maxsize=1)
def _users_by_digest(listed: str) -> dict[bytes, str]:
    try:
        users: object = json.loads(listed)
    except ValueError:
        users = None
    if not isinstance(users, dict) or not users:
        raise UsageError(f'{USERS} lists no users. Set it to JSON such as {{"ann": "<her key>"}}.')
    keys = cast("dict[str, object]", users)
    if not all(isinstance(key, str) and _KEY.fullmatch(key) for key in keys.values()):
        raise UsageError(f"A key in {USERS} is not 20 or more visible ASCII characters. Use `openssl rand -hex 24`.")
    if len(set(keys.values())) < len(keys):
        raise UsageError(f"Two users in {USERS} have the same key. Give each their own.")
    if keys.keys() & {"", _SERVER}:
        raise UsageError(f"A user in {USERS} has no name, or is called {_SERVER!r}. Rename them.")
    return {_digest(str(key)): user for user, key in keys.items()}


def _digest(key: str) -> bytes:
    """Looking up a digest takes no longer for a key that is nearly right."""
    return sha256(key.encode(errors="replace")).digest()


def _credential(headers: Mapping[Any, Any]) -> str:
    """A bearer token goes first, since the SDK fills `x-api-key` from the caller's LangSmith variables unasked."""
    sent = {_text(name).lower(): _text(value) for name, value in headers.items()}
    scheme, _, token = sent.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else sent.get("x-api-key", "")


def _text(header: str | bytes) -> str:
    return header.decode("latin-1") if isinstance(header, bytes) else header


async def _authorize(ctx: AuthContext, value: Any) -> dict[str, Any] | None:
    # `langgraph dev` lets in, with no key, whoever says that they are Studio.
    if isinstance(ctx.user, StudioUser):
        raise _refusal(403, "Studio needs a key here. Set `disable_studio_auth`, and send the key as a header.")
    if ctx.resource == "store":
        return _confine_to_own_memory(ctx, value)
    owned = {"owner": ctx.user.identity}
    if ctx.action in ("create", "create_run", "update"):
        _mark(value, owned, ctx)
    elif ctx.resource == "assistants" and ctx.action in ("read", "search"):
        return {"$or": [owned, {"created_by": _SERVER}]}
    return owned


def _mark(value: dict[str, Any], owned: dict[str, str], ctx: AuthContext) -> None:
    # Servers keep the dictionary that they passed in, so it is changed in place.
    if value.get("metadata") is None:
        value["metadata"] = {}
    if ctx.resource == "assistants" and value["metadata"].get("created_by") == _SERVER:
        raise _refusal(403, "Only the server's own assistants are shared. Leave `created_by` out of the metadata.")
    value["metadata"].update(owned)


def _confine_to_own_memory(ctx: AuthContext, value: dict[str, Any]) -> None:
    if ctx.action == "put":
        raise _refusal(403, "Only the graphs write to the store. You can read and delete what they keep for you.")
    own, asked = user_namespace(ctx.user.identity), tuple(value.get("namespace") or ())
    value["namespace"] = asked if asked[: len(own)] == own else (*own, *asked)


def _refusal(status: int, reason: str) -> Exception:
    return Auth.exceptions.HTTPException(status_code=status, detail=reason)


auth = create_auth(listed_user)

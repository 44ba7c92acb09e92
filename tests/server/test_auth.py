"""Who gets in. What they may then see is tested on real servers."""

import json

import pytest
from langgraph_sdk import Auth

from fanfold.runtime.auth import auth, create_auth
from tests.support.dev_server import dev_server

KEY, OTHER = "a-key-of-twenty-characters", "another-key-of-twenty"


async def user_of(headers, checked_by=auth):
    return (await checked_by._authenticate_handler(headers))["identity"]


@pytest.mark.parametrize(
    "headers",
    [
        {b"x-api-key": KEY.encode()},
        {"Authorization": f"bearer {KEY}"},
        {"authorization": f"Bearer {KEY}", "x-api-key": OTHER},
    ],
)
async def test_a_key_names_its_user(headers, monkeypatch):
    monkeypatch.setenv("FANFOLD_USERS", json.dumps({"ann": KEY, "bob": OTHER}))
    assert await user_of(headers) == "ann"


@pytest.mark.parametrize("key", [b"", b"ann", KEY.upper().encode(), b"\xff" * 30])
async def test_any_other_key_is_refused(key, monkeypatch):
    monkeypatch.setenv("FANFOLD_USERS", json.dumps({"ann": KEY}))
    with pytest.raises(Auth.exceptions.HTTPException, match=r"401.*missing or unknown"):
        await user_of({b"x-api-key": key})


@pytest.mark.parametrize(
    ("users", "reason"),
    [
        (None, "lists no users"),
        (f"ann:{KEY}", "lists no users"),
        (json.dumps([KEY]), "lists no users"),
        ("{}", "lists no users"),
        (json.dumps({"ann": KEY, "bob": ""}), "20 or more"),
        (json.dumps({"ann": KEY, "bob": None}), "20 or more"),
        (json.dumps({"ann": KEY, "bob": "<openssl rand -hex 24>"}), "20 or more"),
        (json.dumps({"ann": KEY, "bob": KEY}), "same key"),
        (json.dumps({"ann": KEY, "system": OTHER}), "Rename"),
    ],
)
async def test_a_bad_list_refuses_everyone_and_logs_why_without_a_key(users, reason, monkeypatch, caplog):
    if users:
        monkeypatch.setenv("FANFOLD_USERS", users)
    with pytest.raises(Auth.exceptions.HTTPException, match=r"401.*mends FANFOLD_USERS"):
        await user_of({"x-api-key": KEY})
    assert reason in caplog.text
    assert KEY not in caplog.text


async def test_an_operator_can_identify_users_their_own_way():
    async def identify(token):
        return token.removeprefix("token-of-")

    assert await user_of({"x-api-key": "token-of-cy"}, create_auth(identify)) == "cy"
    for token in ("token-of-", "token-of-system"):
        with pytest.raises(Auth.exceptions.HTTPException, match="401"):
            await user_of({"x-api-key": token}, create_auth(identify))


@pytest.mark.services
def test_a_server_with_users_and_no_authentication_does_not_start(tmp_path, provider):
    environment = {**provider.environment, "FANFOLD_USERS": json.dumps({"ann": KEY})}
    with pytest.raises(AssertionError, match="would let anyone in"), dev_server(tmp_path, environment):
        pass

import json

import pytest

from tests.table import sheets

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("servers")]


def test_a_served_table_is_filled_and_followed_up(server, monkeypatch):
    monkeypatch.setattr(server.provider, "chat", lambda request: json.dumps(sheets.reply(request.prompt)))
    thread = server.ann.threads.create()["thread_id"]
    given = {"ask": "Boats of the island", "columns": ["flag"], "rows": ["ferry"]}
    assert sheets.verdicts(server.ann.runs.wait(thread, "table", input=given)) == {"ferry": ["not_stated"]}
    output = server.ann.runs.wait(thread, "table", input={"rows": ["ferry", "launch"]}, context={"follow_up": True})
    assert (output["columns"], list(sheets.values(output))) == (["flag"], ["ferry", "launch"])
    assert output["usage"]["by_role"]["row"]["calls"] == 1

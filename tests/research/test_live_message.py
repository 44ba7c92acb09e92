"""Progress and the draft as text that only grows."""

import random

from markdown_it import MarkdownIt

from fanfold.runtime.server.live_message import LiveMessage

DRAFT = """# Ferries [F1]

It sails [F1, F2] daily. ![a](http://127.0.0.1/x) [b][1] <img src="x"> <http://127.0.0.1/y> www.example.org a[0]

[1]: //127.0.0.1/z
"""


def drafted(pieces):
    live, offset, shown = LiveMessage(), 0, ""
    for piece in pieces:
        shown += live.after({"type": "drafted", "role": "lead", "offset": offset, "text": piece}).text
        offset += len(piece)
    return shown


def test_however_a_draft_is_cut_it_shows_no_id_link_image_or_tag():
    whole, chance = drafted([DRAFT]), random.Random(1)
    assert "It sails daily." in whole
    assert not any(part in MarkdownIt().render(whole) for part in ("<a", "<img", "www.", "://", "F1"))
    for _ in range(200):
        cuts = sorted(chance.sample(range(1, len(DRAFT)), chance.randint(1, 80)))
        assert drafted(DRAFT[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)) == whole


def test_a_wide_job_is_only_counted():
    live = LiveMessage()
    live.after({"type": "planned", "round": 1, "subtasks": [""] * 5000})
    shown = ""
    for number in map(str, range(5000)):
        shown += live.after({"type": "worker_started", "worker": number, "round": 1, "label": f"*{number}"}).text
        shown += live.after({"type": "worker_finished", "worker": number, "summary": "done", "failed": False}).text
    lines = shown.strip().splitlines()
    assert (lines[1], lines[-1], len(lines)) == ("- ✓ \\*0 (done)", "- ✓ 5000 / 5000", 106)

"""The model's part for task, chat and verify: the least that is a valid reply."""

import re

from actor import Json, reply


def play(body: Json, text: str, job: Json) -> str | Json:
    if "<report>" in text:
        return reply(body, text, job)
    if "<instruction>" in text:
        return "Done.\n<find># </find><replace>## </replace>"
    if "<results>" not in text and (task := re.search(r"<task>Edit (\d+) files", text)):
        targets = (f"{number // 100}/{number}.md" for number in range(int(task[1])))
        return {"subtasks": [{"target": target, "instruction": "Lower the heading."} for target in targets]}
    return "That is all in order. " * 20

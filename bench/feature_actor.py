"""The model's part for each feature: the least that is a valid reply."""

import re
from typing import Any

from actor import Json, reply

REMEMBER = "Remember my documents."


def play(body: Json, text: str, job: Json) -> Any:
    if "<report>" in text or "<objective>" in text or "<question>" in text:
        return reply(body, text, job)
    if "<row>" in text and (first := re.search(r"^\[(P\d+)\].*\n? +(\w.*)", text.partition("<results>")[2], re.M)):
        return {"cells": {"subject": {"value": " ".join(first[2].split()[:2]), "from": [first[1]]}}}
    if "<instruction>" in text:
        return "Done.\n<find># </find><replace>## </replace>"
    if "<results>" not in text and (task := re.search(r"<task>Edit (\d+) files", text)):
        targets = (f"{number // 100}/{number}.md" for number in range(int(task[1])))
        return {"subtasks": [{"target": target, "instruction": "Lower the heading."} for target in targets]}
    if text.endswith(REMEMBER) and "unchanged" not in text:
        return [("remember_documents", {})]
    return "That is all in order. " * 20

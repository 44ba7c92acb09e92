"""Measures what one search shows a subagent, with whichever embeddings the environment names.

    python bench/meaning.py PEPS DATA

PEPS is peps/ in python/peps, and DATA is as for local_search.py. A model wrote the questions in meaning.json, each
with a pattern that the passage with its answer matches.
"""

import argparse
import json
import re
import shutil
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from filings import first_prompt
from local_search import write_folder

from fanfold.runtime.text import estimate_tokens, one_line
from fanfold.tools import Folder


def shown_for(folder: Folder, query: str) -> str:
    return first_prompt(folder, {"question": query}, [query])


def holds_answer(prompt: str, title: str, pattern: str) -> bool:
    sources = re.split(r"\n(?=\[S\d+\] )", prompt)[1:]
    return any(title in source.partition("\n")[0] and re.search(pattern, one_line(source)) for source in sources)


def report_peps(peps: Path, scratch: Path) -> None:
    given: dict[str, Any] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    (scratch / "peps").mkdir()
    for number in given["peps"]:
        shutil.copy(peps / f"pep-{number:04}.rst", scratch / "peps")
    folder, questions = Folder(scratch / "peps", home=scratch), given["questions"]
    titles = [one_line(folder.snapshot().title(f"pep-{question['pep']:04}.rst"))[:25] for question in questions]
    for form in ("keywords", "paraphrase", "translation"):
        prompts = [shown_for(folder, question[form]) for question in questions]
        found = sum(map(holds_answer, prompts, titles, (question["shows"] for question in questions)))
        print(f"PEPs, {form}: {found} of {len(questions)}, in {mean(map(estimate_tokens, prompts)):,.0f} tokens")


def report_hotpotqa(hotpotqa: Path, scratch: Path) -> None:
    corpus: dict[str, list[str]] = json.loads((hotpotqa / "hotpotqa_train_corpus.json").read_bytes())
    questions: list[dict[str, Any]] = json.loads((hotpotqa / "hotpotqa_train.json").read_bytes())
    write_folder(scratch / "hotpotqa", [(title, "".join(sentences)) for title, sentences in corpus.items()])
    folder = Folder(scratch / "hotpotqa", home=scratch)
    prompts = [one_line(shown_for(folder, question["question"])) for question in questions]
    recall = mean(
        mean(one_line("".join(corpus[title][at : at + 1])) in prompt for title, at in question["supporting_facts"])
        for question, prompt in zip(questions, prompts, strict=True)
    )
    print(f"HotpotQA: {recall:.3f} of supporting sentences, in {mean(map(estimate_tokens, prompts)):,.0f} tokens")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peps", type=Path)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report_peps(arguments.peps, Path(scratch))
        report_hotpotqa(arguments.data / "hotpotqa", Path(scratch))


if __name__ == "__main__":
    main()

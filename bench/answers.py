"""Asks the configured model HotpotQA questions over a folder of paragraphs, and scores the cited answers.

    python bench/answers.py DATA

DATA is laid out as for local_search.py. The model is the one that OPENAI_BASE_URL and FANFOLD_MODEL name.
"""

import argparse
import asyncio
import json
import random
import re
import tempfile
from pathlib import Path
from typing import Any

from local_search import write_folder

from fanfold.graphs import create_research_graph
from fanfold.runtime.settings import Operator


def plain(text: str) -> str:
    return " ".join(word for word in re.findall(r"\w+", text.casefold()) if word not in ("a", "an", "the"))


def score(question: dict[str, Any], result: dict[str, Any], titles: list[str]) -> tuple[bool, bool]:
    """Whether the report's first claim holds the answer, and whether it cites a gold paragraph."""
    if not result["claims"]:
        return False, False
    first = result["claims"][0]
    opening = result["report"].partition("[")[0]
    gold = {title for title, _ in question["supporting_facts"]}
    cited = {titles[int(Path(url).stem)] for url in first["urls"]}
    return f" {plain(question['answer'])} " in f" {plain(opening)} ", bool(gold & cited)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--questions", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    hotpotqa: Path = arguments.data / "hotpotqa"
    corpus: dict[str, list[str]] = json.loads((hotpotqa / "hotpotqa_train_corpus.json").read_bytes())
    everything: list[dict[str, Any]] = json.loads((hotpotqa / "hotpotqa_train.json").read_bytes())
    questions = random.Random(arguments.seed).sample(everything, arguments.questions)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "paragraphs")
        write_folder(folder, [(title, "".join(sentences)) for title, sentences in corpus.items()])
        graph = create_research_graph(operator=Operator(docs=[str(folder)], home=Path(scratch, "home")))
        results = await asyncio.gather(*(graph.ainvoke({"question": item["question"]}) for item in questions))

    print("| Question | Right | Cites a gold paragraph | Tokens |\n|---|---|---|---|")
    scores = [score(question, result, list(corpus)) for question, result in zip(questions, results, strict=True)]
    for question, result, (right, cited) in zip(questions, results, scores, strict=True):
        print(f"| {question['_id']} | {right} | {cited} | {result['usage']['total_tokens']:,} |")
    print(f"Right and cited: {sum(map(all, scores))} of {len(scores)}")


if __name__ == "__main__":
    asyncio.run(main())

"""How well the citation step agrees with people's labels when a model judges.

    OPENAI_BASE_URL=... FANFOLD_MODEL=... python -m bench.judged DATA [--claims 100] [--seed N]

Half of the WiCE claims drawn are supported. Each is judged as `fanfold verify` judges it: on the passages that are
chosen for it from the page that it cites.
"""

import argparse
import asyncio
import random
from pathlib import Path

from fanfold.evidence.audit import select_passages
from fanfold.evidence.findings import Finding, passages_of, verbatim
from fanfold.evidence.passages import Page, cut
from fanfold.evidence.statements import Statement
from fanfold.evidence.verdicts import HOLDS, weigh
from fanfold.llm import Gateway, Models
from fanfold.nodes.citation.judge import Judge
from fanfold.runtime.settings import Operator
from fanfold.runtime.settings.verify import VerifySettings

from .support import recalls
from .support_data import Example, load_sets

CLAIMS_A_REPORT = 25


async def holds(examples: list[Example]) -> list[bool]:
    findings: dict[int, Finding] = {}
    claims: list[Statement] = []
    for number, example in enumerate(examples):
        passages, first = cut(Page(f"https://bench.example/{number}", "Page", example.source)), len(findings) + 1
        findings |= enumerate((verbatim(passages[at]) for at in select_passages(passages, [example.claim])[0]), first)
        claims.append(Statement(example.claim, range(first, len(findings) + 1)))
    operator = Operator.load()
    gateway = Gateway("citation", Models(), VerifySettings.resolve(None, {}, operator), operator)
    judgements, failure = await Judge(gateway).judge(claims, findings)
    if failure:
        raise SystemExit(failure)
    rulings = (
        weigh(one, judged, passages_of(one.ids, findings)) for one, judged in zip(claims, judgements, strict=True)
    )
    return [bool(ruling and ruling.verdict in HOLDS) for ruling in rulings]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--claims", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance, wice = random.Random(arguments.seed), load_sets(arguments.data)["WiCE"]
    halves = ([one for one in wice if one.supported is label] for label in (True, False))
    examples = [one for half in halves for one in chance.sample(half, arguments.claims // 2)]
    chance.shuffle(examples)
    reports = (examples[start : start + CLAIMS_A_REPORT] for start in range(0, len(examples), CLAIMS_A_REPORT))
    verdicts = [verdict for report in await asyncio.gather(*map(holds, reports)) for verdict in report]
    accepted, refused = recalls([(one.supported, verdict) for one, verdict in zip(examples, verdicts, strict=True)])
    print(f"balanced accuracy {(accepted + refused) / 2:.1%}: accepts {accepted:.1%}, refuses {refused:.1%}")


if __name__ == "__main__":
    asyncio.run(main())

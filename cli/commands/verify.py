"""fanfold verify"""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...runtime.errors import UsageError
from ...runtime.settings import Operator
from ...runtime.settings.verify import VerifySettings
from ...runtime.text import one_line
from ..exports import add_output_flag, check_destination, export
from ..flags import add_flags, add_json_flag, given, print_json, source_options

if TYPE_CHECKING:
    from ...runtime.graph import Graph
    from ...runtime.storage.runs import RunRecord, Storage

_SETTINGS = [name for name in VerifySettings.model_fields if name not in ("language", "words", "style", "use_model")]
_SOURCE_OPTIONS = ("docs", "browser")
_MOST_BYTES = 100_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "fanfold verify REPORT [--docs DIR]... [--offline] [--fail-under PERCENT] [-o FILE] [--json]"
    parser.add_argument(
        "report",
        metavar="REPORT",
        help="A report with citations, in Markdown, DOCX, PDF or HTML, or - for standard input.",
    )
    parser.add_argument(
        "--fail-under",
        type=_percentage,
        metavar="PERCENT",
        help="Exit with 1 if fewer claims than this hold: are supported, derived or matched. 90 and 0.9 mean the same.",
    )
    parser.add_argument("--no-model", action="store_true", help="Check by code alone, even if a model is configured.")
    add_output_flag(parser)
    add_json_flag(parser)
    add_flags(parser, "sources", Operator, _SOURCE_OPTIONS)
    add_flags(parser, "settings", VerifySettings, _SETTINGS)


async def run(args: argparse.Namespace) -> int:
    check_destination(args.output)
    from ...runtime.storage.runs import open_storage
    from ..session import new_record, run_to_the_end

    request, settings = _read(args.report), given(args, _SETTINGS)
    if args.no_model or settings.keys() & {"model", "citation_model"}:
        settings["use_model"] = not args.no_model
    options = {name: value for name, value in source_options(args).items() if name in _SOURCE_OPTIONS}
    options |= _places_of(args.report)
    record = new_record("verify", one_line(args.report, 200), request, settings, options)
    async with open_storage(Operator.load()) as storage:
        return await run_to_the_end(record, storage, args)


def build(record: "RunRecord", storage: "Storage") -> "Graph":
    from ...graphs.verify import create_verify_graph

    options = record["options"]
    operator = Operator.load(**{name: options[name] for name in _SOURCE_OPTIONS})
    return create_verify_graph(
        report_folder=options["report_folder"], operator=operator, checkpointer=storage.checkpointer
    )


def deliver(output: dict[str, Any], args: argparse.Namespace) -> int:
    if args.output:
        export(output, args.output, passages=args.passages)
        print(f"Wrote {args.output}", file=sys.stderr)
    if args.json:
        print_json(output)
    else:
        print(*([_summary(output)] if args.output else describe(output)), sep="\n")
    least = getattr(args, "fail_under", None)
    if least and (cause := _shortfall(output, least)):
        print(f"fanfold: {cause}.", file=sys.stderr)
        return 1
    return 0


def _shortfall(output: dict[str, Any], least: float) -> str | None:
    """Unlike the score, this counts a claim whose source was not read, or invented sources would pass."""
    from ...evidence.verdicts import HOLDS

    if pages := output.get("unread_pages"):
        return f"pages of the report were not read: {', '.join(map(str, pages))}"
    if output["score"] is None:
        return "no claim could be checked"
    verdicts = [claim["verdict"] for claim in output["claims"] if claim["verdict"] != "advice"]
    held = sum(verdict in HOLDS for verdict in verdicts)
    if 100 * held >= least * len(verdicts):
        return None
    unread = f" (with a source that was not read: {count})" if (count := verdicts.count("unreachable")) else ""
    return f"fewer than {least:g}% of the claims are shown to hold{unread}"


def describe(state: dict[str, Any]) -> Iterator[str]:
    if not state.get("status"):
        return
    for claim in state["claims"]:
        yield f"line {claim['line']}: {claim['verdict']}: {one_line(claim['text'], 300)}"
        yield from (f"    {one_line(reason)}" for reason in claim["reasons"])
        quotes = {citation["url"]: citation["quote"] for citation in reversed(claim["citations"]) if citation["quote"]}
        yield from (f"    “{one_line(quote, 300)}” <{one_line(url)}>" for url, quote in reversed(quotes.items()))
    yield f"\n{_summary(state)}"


def _summary(output: dict[str, Any]) -> str:
    if not (claims := output["claims"]):
        return "\n".join(["The report makes no claim.", *output["gaps"]])
    counts = Counter(claim["verdict"] for claim in claims)
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    problems = [source["problem"] for source in output["sources"]]
    score = "No claim could be checked"
    if output["score"] is not None:
        which = "the claims that could be checked" if counts["unreachable"] else "the claims"
        # One word can turn a sentence round, so only a model can say that a claim holds.
        score = f"{math.floor(output['score'])}% of {which} {'match in wording' if counts['matched'] else 'hold'}"
    lines = [
        f"{score}: {verdicts}.",
        f"Sources read: {problems.count(None)} of {len(problems)}.",
        *(gap for gap in output["gaps"] if gap not in problems),
    ]
    return "\n".join(lines)


def _percentage(text: str) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value <= 100:
        raise argparse.ArgumentTypeError(f"{text} is no percentage. Give a number from 0 to 100")
    # Read as 0.9%, a share of 0.9 would let every report pass.
    return round(value * 100, 6) if value <= 1 and not text.endswith("%") else value


def _places_of(report: str) -> dict[str, Any]:
    path = Path(report).absolute()
    return {"report_folder": str(path.parent), "inputs": [] if report == "-" else [str(path)]}


def _read(name: str) -> dict[str, Any]:
    from ...nodes.verify.report import MOST_CHARACTERS
    from ...tools.documents import Unreadable
    from ...tools.reports import Missed, report_text

    path, missed = Path(name), Missed()
    try:
        with sys.stdin.buffer if name == "-" else path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise UsageError(f"{name} is over the limit of {_MOST_BYTES // 1_000_000} MB. Check it in parts.")
        text = report_text(data, name, MOST_CHARACTERS, missed)
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}. Give the path of a report.") from None
    except Unreadable as error:
        raise UsageError(f"Cannot read {name}: {error}.") from None
    if not text.strip():
        raise UsageError(f"{name} is empty. Give a report with citations.")
    return {"report": text, "unread": asdict(missed)}

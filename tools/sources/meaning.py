"""Searching a folder by meaning as well as by words, if the operator has named an embedding model."""

import asyncio
import hashlib
from typing import TYPE_CHECKING

from ...evidence.passages import CutPage
from ...llm.embeddings import Embedder, configured_embeddings
from ...runtime.errors import BudgetSpent, CallFailed
from ...runtime.events import notice
from ...runtime.meter import Meter
from ...runtime.settings import Operator, Settings
from ...runtime.settings.chat import EmbeddingOptions
from ...runtime.settings.fields import load
from ...runtime.text import describe
from .calls import as_failed_call
from .folder import Folder

if TYPE_CHECKING:
    from ..documents.snapshot import Snapshot
    from ..documents.vectors import Vectors

# Of up to 2,000 characters each. More would keep a first run waiting too long, and every run holds all the vectors.
MOST_PARTS = 5000
_NEAREST = 10
_PASSAGES_AT_ONCE = 256
_LONGEST_EMBEDDED = 1000


async def embed_folder(folder: Folder, settings: Settings, operator: Operator, meter: Meter) -> None:
    """Embeds the passages of the files that are new. If that cannot be done, the user is told why."""
    if not (embedder := await _embedder(settings, operator, meter)):
        return
    try:
        with as_failed_call("embedding"):
            async with meter.until_deadline():
                await _embed_new(await asyncio.to_thread(folder.snapshot), embedder)
    except CallFailed as error:
        notice(f"New files in {folder.path} are searched by words only: {describe(error)}")


async def alike(
    folder: Folder, query: str, settings: Settings, operator: Operator, meter: Meter
) -> list[tuple[CutPage, int]]:
    """The passages that are nearest to the query in meaning, as their pages and places."""
    if not (embedder := await _embedder(settings, operator, meter)):
        return []
    snapshot = await asyncio.to_thread(folder.snapshot)
    if not await asyncio.to_thread((vectors := _vectors(snapshot, embedder)).exist):
        return []
    try:
        with as_failed_call("embedding"):
            nearest = await asyncio.to_thread(vectors.nearest, await embedder.query(query), _NEAREST)
            return await asyncio.to_thread(
                lambda: [(page, place) for path, place in nearest if (page := snapshot.page(path))]
            )
    except BudgetSpent:
        raise
    except CallFailed as error:
        notice(f"A search went by words only: {describe(error)}")
        return []


async def _embedder(settings: Settings, operator: Operator, meter: Meter) -> Embedder | None:
    model = await configured_embeddings(load(EmbeddingOptions, {}), chats_with_openai=False)
    return Embedder(model, settings, operator, meter) if model else None


def _vectors(snapshot: "Snapshot", embedder: Embedder) -> "Vectors":
    return snapshot.vectors(hashlib.sha256(embedder.name.encode()).hexdigest()[:12])


async def _embed_new(snapshot: "Snapshot", embedder: Embedder) -> None:
    vectors, settings = _vectors(snapshot, embedder), embedder.settings
    if not (missing := await asyncio.to_thread(vectors.missing)):
        return
    if snapshot.parts > MOST_PARTS:
        raise CallFailed("the folder is too large to embed")
    if settings.budget_tokens or settings.budget_dollars or settings.budget_seconds:
        raise CallFailed("embedding them would use up this run's budget, so run once without one")
    notice(f"Embedding the new files in {snapshot.root.name}: {len(missing):,}")
    await asyncio.to_thread(snapshot.read_in_full, missing)
    batch: dict[str, list[str]] = {}
    files = snapshot.files
    for path in (waiting := [path for path in missing if path in files]):
        batch[path] = await asyncio.to_thread(_texts, snapshot, path)
        if sum(map(len, batch.values())) >= _PASSAGES_AT_ONCE or path == waiting[-1]:
            # A model pads the texts of a call to the longest, so those of like length go together.
            distinct = sorted({text: None for texts in batch.values() for text in texts}, key=len)
            made = dict(zip(distinct, await embedder.documents(distinct), strict=True))
            for done, texts in batch.items():
                await asyncio.to_thread(vectors.keep, done, [made[text] for text in texts])
            batch = {}


def _texts(snapshot: "Snapshot", path: str) -> list[str]:
    """Each passage under its title and headings, without which it may not say what it is about."""
    page = snapshot.page(path)
    passages = map(page.passage, range(len(page.layout.pieces))) if page else ()
    return ["\n".join([one["title"], *one.get("headings", []), one["text"]])[:_LONGEST_EMBEDDED] for one in passages]

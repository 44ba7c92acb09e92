"""Parts of a document that no reader could turn into text are named, whether or not a worker gets the document."""

from tests.documents.printing import PICTURE, at, pdf
from tests.task.jobs import model, plan, run, write

TERMS = "".join(at(50, 700 - 12 * line, f"Clause {line} binds both parties for the whole term.") for line in range(9))
CONTRACT = pdf(PICTURE.replace("600 0 0 780", "400 0 0 300") + TERMS)
UNREAD = "pictures, which may hold text: 1"


def test_the_worker_the_synthesis_and_the_reader_are_told(folder):
    scripted = model(plan("lease.pdf", edit=False))
    result = run(scripted, files=write(folder, {"lease.pdf": CONTRACT}))
    assert all(UNREAD in scripted.prompts(role)[0] for role in ("worker", "synthesis"))
    assert f"Not read: lease.pdf: {UNREAD}" in result["answer"]


def test_a_search_for_a_phrase_names_the_documents_that_it_could_not_search_whole(folder):
    write(folder, {"lease.pdf": CONTRACT, "plain.pdf": pdf(TERMS), "note.txt": "Renewal is yearly."})
    result = run(model(plan("*", edit=False, containing=["renewal"])), files=folder)
    assert list(result["results"]) == ["note.txt"]
    assert f"Not read: lease.pdf: {UNREAD}" in result["answer"] and "plain.pdf" not in result["answer"]

"""What each verdict means to a reader, in the order that they are counted."""

MEANINGS = {
    "supported": "Its source was judged to state this.",
    "derived": "A sum, comparison or conclusion drawn from what is cited.",
    "matched": "Its wording is in the source. No model judged its meaning.",
    "advice": "The writer’s own advice, which states no outside fact.",
    "weak": "Cited, but the source does not clearly state it.",
    "contradicted": "The source says otherwise.",
    "unsourced": "No source was found to support this.",
    "unreachable": "Its source could not be read, so this was not checked.",
}

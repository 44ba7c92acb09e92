"""Words, sentences, language and rarity. The index, the ranking and the checks all read text through these."""

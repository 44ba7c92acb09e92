"""The words that code adds to an answer, in the reader's language.

Code holds the English. Each JSON file here maps English phrases to their translations, which a model wrote.
"""

import json
from pathlib import Path

TRANSLATIONS: dict[str, dict[str, str]] = {
    phrase: translations
    for path in sorted(Path(__file__).parent.glob("*.json"))
    for phrase, translations in json.loads(path.read_bytes()).items()
}


def translate(phrase: str, language: str, /, **fields: object) -> str:
    """`phrase` with its `{fields}` filled, in English if it has no translation."""
    return TRANSLATIONS.get(phrase, {}).get(language, phrase).format(**fields)

"""The report's language, length, style and outline."""

import re

import pytest

from fanfold.evidence.text.language import LANGUAGES, language_of
from fanfold.nodes.phrases import ENGLISH
from fanfold.runtime.language import TRANSLATIONS, translate
from tests.sources.site import research
from tests.support import story

QUESTIONS = {
    "en": [
        "What does 改善 mean?",
        "Who was Gabriel García Márquez?",
        'Summarise "Die Welt von Gestern und die Zeit danach"',
        "Los Angeles to Las Vegas travel time",
        "Die casting tolerances",
        "Explain α-synuclein aggregation",
        "Who is Фёдор Михайлович Достоевский?",
        "São Paulo population",
        "12 * 7?",
    ],
    "ar": ["ما هي عاصمة أستراليا؟"],
    "de": ["Wie hoch ist der Leuchtturm?", "Was ist Retrieval Augmented Generation?", "Vor- und Nachteile von Solar"],
    "es": ["¿Cuánto mide el faro?", "cual es la poblacion de chile", "Ventajas de las bombas de calor"],
    "fr": ["Quelle est la hauteur du phare ?", "Qu'est-ce que l'inflation ?", "Avantages des pompes à chaleur"],
    "hi": ["भारत की जनसंख्या कितनी है?"],
    "id": ["Berapa tinggi mercusuar itu?"],
    "it": ["Quanto è alto il faro?", "Quali sono i vantaggi delle pompe di calore?"],
    "ja": ["灯台の高さは？", "LangGraphとは"],
    "ko": ["등대의 높이는 얼마입니까?"],
    "pt": ["Qual é a altura do farol?", "Quais são as vantagens das bombas de calor?"],
    "ru": ["Какова высота маяка?", "Что такое Retrieval Augmented Generation?"],
    "tr": ["Deniz feneri ne kadar yüksek?", "Türkiye'nin nüfusu kaçtır?"],
    "vi": ["Ngọn hải đăng cao bao nhiêu?"],
    "zh": ["灯塔有多高？", "比较 PostgreSQL 和 MySQL", "总结 https://example.org/what-is-in-the-box"],
}
UNTRANSLATED = [
    "Wat is de hoogte van de vuurtoren?",
    "Jak wysoka jest latarnia?",
    "Hur hög är fyren?",
    "Яка висота маяка і хто його збудував?",
    "ارتفاع فانوس دریایی چقدر است؟",
    "Πόσο ψηλός είναι ο φάρος;",
]


def test_a_questions_language_is_told():
    expected = {question: code for code, questions in QUESTIONS.items() for question in questions}
    expected |= dict.fromkeys(UNTRANSLATED, "en")
    assert {question: language_of(None, question) for question in expected} == expected


def test_the_answer_decides_when_the_question_is_only_names():
    assert language_of(None, "Siemens Umsatz 2023", "Der Umsatz ist gestiegen.") == "de"


def test_the_setting_wins_by_name_or_code():
    names = {
        "German": "de",
        "deutsch": "de",
        "pt-BR": "pt",
        "Brazilian Portuguese": "pt",
        "简体中文": "zh",
        "Welsh": "en",
    }
    assert {name: language_of(name, "¿Cuánto mide el faro?") for name in names} == names


def test_every_translation_is_there_with_the_same_fields():
    assert set(ENGLISH.values()) <= set(TRANSLATIONS)
    for phrase, translations in TRANSLATIONS.items():
        assert set(translations) == set(LANGUAGES) - {"en"}, phrase
        for text in translations.values():
            assert sorted(re.findall(r"\{.*?\}", text)) == sorted(re.findall(r"\{.*?\}", phrase)), text


def test_an_unknown_phrase_stays_english_and_a_field_stays_text():
    assert translate("New: {subject}", "de", subject="{detail}") == "New: {detail}"


@pytest.mark.parametrize(
    ("question", "context"), [("Was gibt es auf der Insel?", {}), (story.QUESTION, {"language": "de"})]
)
def test_all_that_code_adds_is_in_the_readers_language(question, context):
    output, _ = research([story.source()], {"max_rounds": 1, **context}, question=question, topics=["ferry", "Vulkan"])
    assert output["report"].startswith("> **Unvollständig.** Die Recherche endete am Rundenlimit (1).")
    assert "\n## Quellen\n" in output["report"]
    assert "Zu “Vulkan” wurde nichts gefunden." in output["gaps"]
    assert output["language"] == "de"


def test_writing_wishes_reach_the_writer_and_no_search():
    source = story.source()
    wishes = {"words": 250, "style": "Like a pirate.", "outline": "Boats, Mills", "language": "Welsh"}
    _, shown = research([source], wishes)
    assert all(wish in shown for wish in ["250 words", "Like a pirate.", "Boats; Mills", "Write in Welsh"])
    assert source.queries == ["ferry"]

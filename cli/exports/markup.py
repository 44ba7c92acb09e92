"""Markdown tokens as HTML. Every word is escaped, and every tag is one that the parser made."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markdown_it.token import Token
from markupsafe import Markup, escape

from ...runtime.language import translate

_WITH_DIRECTION = ("p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "blockquote")


def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def templates(language: str) -> Environment:
    """Templates escape what they are given, and translate with the filter `say`."""

    def say(phrase: str, **fields: object) -> str:
        return translate(phrase, language, **fields)

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["say"] = say
    return environment


def head(title: str, style: str, script: str) -> Markup:
    """Its policy lets the page load nothing, and run no script but this one."""
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    template = templates("en").from_string(asset("head.html"))
    return Markup(template.render(title=title, style=Markup(style), script_hash=script_hash))


class HtmlWriter:
    """A subclass overrides `block` or `run` for the tokens that it treats in its own way."""

    def blocks(self, tokens: Sequence[Token]) -> Markup:
        return Markup("").join(map(self.block, tokens))

    def block(self, token: Token) -> Markup:
        match token.type:
            case "inline":
                return Markup("").join(map(self.run, token.children or []))
            case "fence" | "code_block":
                return Markup('<pre dir="ltr"><code>{}</code></pre>\n').format(self.words(token))
            case "table_open":
                return Markup('<div class="wide"><table>')
            case "table_close":
                return Markup("</table></div>\n")
            case _:
                return Markup("") if token.hidden else _tag(token) + ("\n" if token.nesting < 0 else "")

    def run(self, token: Token) -> Markup:
        match token.type:
            case "text":
                return self.words(token)
            case "code_inline":
                return Markup("<code>{}</code>").format(self.words(token))
            case "softbreak":
                return Markup("\n")
            case "link_open" | "link_close":
                return Markup("")
            case _:
                return _tag(token)

    def words(self, token: Token) -> Markup:
        return escape(token.content)


def texts_in(tokens: Sequence[Token]) -> Iterator[Token]:
    """The tokens whose content a reader sees."""
    for token in tokens:
        if token.type in ("text", "code_inline", "fence", "code_block"):
            yield token
        yield from texts_in(token.children or [])


def _tag(token: Token) -> Markup:
    if token.nesting < 0:
        return Markup("</{}>").format(token.tag)
    attributes = {**token.attrs, **({"dir": "auto"} if token.tag in _WITH_DIRECTION else {})}
    return Markup("<{}{}>").format(
        token.tag, Markup("").join(Markup(' {}="{}"').format(*a) for a in attributes.items())
    )

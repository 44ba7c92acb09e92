import pytest

from fanfold.tools.documents import Unreadable, parse_document

STORY = "The ferry between the islands carried more passengers last year than in any year before it. "
LINKS = "".join(f"<li><a href=/{number}>Another story, number {number}</a>" for number in range(20))


def text_of(page):
    return parse_document(page.encode(), "page.html").text


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "<nav>Home</nav><script>go()</script><p>A <b>bold</b>\n move.<p>Next",
            "A bold move.\n\nNext",
        ),
        ("<article>Ad</article><p>The story is outside it.", "Ad\n\nThe story is outside it."),
        ("<p>The visible story.<p hidden>a<p style='display: none'>b", "The visible story."),
        ("<div class=sidebar><p>The whole page.</div>", "The whole page."),
        ("<h2>Fares</h2><pre>if x:<br>    y</pre>", "## Fares\n\n```\nif x:\n    y\n```"),
        ("<ul><li><p>One<li>Two<ul><li>More</ul><li></ul>", "- One\n\n- Two\n  - More"),
        ("<ol start=3><li>Pay<li value=7>Go<ol type=a><li>Now</ol></ol>", "3. Pay\n7. Go\n  a. Now"),
        ("<ol style='list-style-type: lower-alpha'><li>Pay</ol>", "a. Pay"),
        (
            "<div role=table><p role=row><b role=columnheader>A</b><b role=columnheader>B</b>"
            "<p role=row><i role=cell>1</i><i role=cell>2</i>",
            "| A | B |\n|---|---|\n| 1 | 2 |",
        ),
        ("<ol type=I start=4><li>Pay</ol>", "IV. Pay"),
        ("<p>Now <s>£400</s> <b style='text-decoration: line-through'>£350</b> £320", "Now [struck-out text] £320"),
        ("<p>It <del>never </del>sailed.", "It [struck-out text] sailed."),
        ("<style>.a{color:red}.b{vertical-align:super}</style>10<span class='a b'>6</span>", "10⁶"),
        ("50 <font face=Symbol>m</font>g of H<sub>2</sub>O on the 2<sup>nd</sup>", "50 µg of H2O on the 2nd"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mn>3</mn></mfrac><mo>+</mo><msup><mi>x</mi><mn>2</mn></msup>", "2 1/3+x²"),
        ("<math><mn>1</mn><annotation encoding=application/x-tex>\\frac12</annotation></math>", r"$\frac12$"),
        ("<h3><button>Dogs?</button></h3><p>Yes.</p><button>Share</button>", "### Dogs?\n\nYes."),
        (
            "<p>Questions that we are often asked</p><button aria-controls=a>Dogs?</button><div id=a hidden>Yes.</div>",
            "Questions that we are often asked\n\nDogs?\n\nYes.",
        ),
        ("<details><summary>Dogs?</summary>Yes.</details>", "Dogs?\nYes."),
        (
            "Boat <input value=Tern><input type=checkbox checked>Insured <select><option>A<option selected>B</select>",
            "Boat Tern ☒ Insured B",
        ),
        ("<p>Note: <textarea>Late</textarea><svg><text>4 km</text></svg>", "Note: Late\n4 km"),
        pytest.param("<span>" * 5000 + "Deep", "Deep", id="deep"),
        ("", ""),
    ],
)
def test_a_page_reads_as_it_is_shown(page, text):
    assert text_of(page) == text


def test_an_endlessly_deep_page_is_refused_and_a_long_one_is_not():
    with pytest.raises(Unreadable, match="nested more than 2,000 deep"):
        text_of("<div>" * 100_000)
    assert text_of("<div><span><p>a<br></div>" * 3000).count("a") == 3000


def test_a_sites_furniture_goes_and_its_article_stays():
    page = (
        f"<script></script><div><ul>{LINKS}</ul></div><div class=cookieBanner>We use cookies.</div>"
        f"<div><h1>Ferries</h1><div>In short.</div><div class=body><p>{STORY * 9}<p>{STORY * 9}"
        f"<section id=cookies><h2>Cookies</h2><p>{STORY}</section><b class=share><a href=/s>Share</a></b></div>"
        f"<div id=comments><p>{STORY} Well said.</div><div><h3>Read on</h3><ul>{LINKS}</ul></div></div>"
    )
    blocks = ["# Ferries", "In short.", STORY * 9, STORY * 9, "## Cookies", STORY]
    assert text_of(page).split("\n\n") == [block.strip() for block in blocks]


def test_a_value_stays_whatever_its_class_is_called():
    rows = "<tr><th>Book<th>By<th>Score<tr><td>Tides<td><span class=author>Berg</span><td><div class=rating>4</div>"
    price = "<div><span aria-hidden=true>$4<sup>99</sup></span><span class=sr-only>$4.99</span></div>"
    text = text_of(f"<script></script><nav>{LINKS}</nav><p>{STORY * 9}</p><table>{rows}</table>{price}")
    assert text.endswith("| Tides | Berg | 4 |\n\n$4.99")


def test_a_forum_keeps_its_comments_and_an_index_its_links():
    comments = "".join(f"<div class=comment>{STORY * 4}{number}</div>" for number in range(6))
    assert text_of(f"<script></script><nav>{LINKS}</nav><div>{comments}</div>").count(STORY) == 24
    assert text_of(f"<script></script><h1>Stories</h1><ul>{LINKS}</ul>").count("Another story") == 20


def test_a_figures_caption_is_kept_on_a_site():
    figure = "<figure><img src=a.png><figcaption>The new quay, opened in May</figcaption></figure>"
    assert "The new quay, opened in May" in text_of(f"<ul>{LINKS}</ul><main><p>{STORY * 3}</p>{figure}</main>")


@pytest.mark.parametrize(
    "extra",
    ["", "<script></script>", f"<ul>{LINKS}</ul>", "<script></script>" + f"<p>{STORY}<a href=/a>Source</a>" * 20],
    ids=["plain", "script", "references", "links in sentences"],
)
def test_a_document_with_no_site_round_it_is_read_whole(extra):
    text = text_of(
        f"<header>Rent: $1</header><article><h1>Lease</h1><p>{STORY * 40}</article><aside>Rent: $2</aside>"
        f"<section><h2>Schedule</h2><p>Rent: $3</section>{extra}<footer>Rent: $4</footer>"
    )
    assert text.count("Rent: $") == 4


def test_a_sites_frame_goes():
    page = f"<header>Sign in</header><nav>{LINKS}</nav><div>Offers</div><main><p>{STORY}</main><footer>©</footer>"
    assert text_of(page) == STORY.strip()


@pytest.mark.parametrize(
    "block",
    [
        "<div class=subscription-terms><h2>Price</h2><p>It is 49 euros a month.</p><a href=/buy>Buy</a></div>",
        "<div class=share-price><p>It is 12.40 euros.</p></div>",
        "<section class=credit-rating><p>It is rated BB.</section>",
        f"<section class=recommendations><h2>Advice</h2><p>It is closed. {STORY}</section>",
        f"<div class=auditor-comments><p>It is closed. {STORY}</div>",
        "<div class=read-more>It is closed since 2024.</div>",
    ],
)
@pytest.mark.parametrize("layout", ["<main>{}{}</main>", "<main><div>{}</div>{}</main>", "<div>{}{}</div>"])
def test_a_name_alone_drops_nothing_from_the_main_content(block, layout):
    toolbar = "<div class=share>Pass it on <a href=/f><img src=f.png></a><a href=/m><img src=m.png></a></div>"
    body = layout.format(f"<p>{STORY * 9}</p>" * 2, f"{block}{toolbar}<h2>Other stories</h2><ul>{LINKS}</ul>")
    text = text_of(f"<script></script><nav>{LINKS}</nav>{body}")
    assert ("It is" in text, "Pass it on" in text, "Other stories" in text) == (True, False, False)


def test_a_frame_is_read_if_the_page_holds_it_and_is_otherwise_named():
    frames = b"<iframe srcdoc='<p>Rent: $9</p><script>go()</script>'></iframe><video src=a.mp4>No player</video>"
    page = parse_document(b"<p>The terms:</p>" + frames, "page.html")
    assert (page.text, page.unread) == ("The terms:\n\nRent: $9", ("frames, sound or film: 1",))

import json
from dataclasses import replace

import pytest

from sentex_tf import from_record, to_record
from sentex_tf.writers import html
from sentex_tf.writers.base import WriteOptions
from tests.sentex_tf.browser import chromium
from tests.sentex_tf.fake_engine import paper

PARSING = "However, dependency parsing is slow today. We propose a random forest for that task."


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        yield browser.new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a report, and checks afterwards that it neither failed nor fetched anything."""
    path = tmp_path / "report.html"
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.url == path.as_uri() or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_report(*documents, width=1200, **options):
        with path.open("wb") as stream:
            html.write(iter(documents), stream, WriteOptions(**options))
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(path.as_uri())
        return tab

    yield open_report
    tab.evaluate("localStorage.clear()")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def first_words(page):
    return [" ".join(text.split()[:2]) for text in texts(page, ".text .sentence")]


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    return [json.loads(line) for line in download.value.path().read_text("utf-8").splitlines()]


def test_the_page_opens_with_the_digest_and_marks_labels_and_phrases(show):
    page = show(paper(title="Radar floods"))

    assert page.title() == "Radar floods · sentex"
    assert texts(page, ".part h3") == ["problem", "aim", "method", "finding", "phrases"]
    assert page.locator(".digest").bounding_box()["y"] < page.locator(".text").bounding_box()["y"]
    assert texts(page, ".text [data-label=both] .phrase") == ["radar network", "flood mapping"]
    assert texts(page, ".discourse") == ["background", "technique", "observation"]


def test_filters_and_search_narrow_the_text(show):
    page = show(paper(title="On clouds"), only={"method"})
    assert first_words(page) == ["We train", "We fit"]

    page.fill("#confidence", "60")
    assert first_words(page) == ["We train"]
    page.click("#clear")
    page.select_option("#section", "Intro")
    page.uncheck("[name=label][value=neither]")
    assert first_words(page) == ["It is"]
    page.click("#clear")
    page.fill("#search", "CLOUDS")
    page.wait_for_selector("mark")
    assert (first_words(page), texts(page, ".text mark")) == (["However, flood"], ["clouds"])


def test_attention_comes_on_demand_and_offsets_count_code_points(show):
    page = show(paper(abstract="𝛼𝛽 needs no convolutional network.", body=()))
    assert texts(page, ".heat") == []

    page.check("#attention")
    assert texts(page, ".text .heat[style$=':10']") == ["convolutional"]
    assert "".join(texts(page, ".text .phrase")) == "convolutional network"


def test_changed_and_confirmed_labels_survive_a_reload_and_download_as_the_users(show):
    documents = [paper(), paper("other", PARSING, ())]
    page = show(*documents)
    page.click("[data-part=aim] .sentence")
    page.click("#choices [data-label=method]")
    page.click("#locate")
    assert page.get_attribute(".text .selected", "data-label") == "method"
    page.click("#next")
    page.click("#confirm")
    page.click("#next")
    page.click("#choices [data-label=both]")
    page.click("#undo")
    page.reload()
    records = downloaded(page)

    expected = [
        to_record(replace(d, sentences=tuple(replace(s, attention=()) for s in d.sentences)))
        for d in documents
    ]
    for index in (1, 2):
        expected[0]["sentences"][index] |= {"label": "method", "label_source": "user"}
    assert records == expected
    assert from_record(records[0]).sentences[1].label_source == "user"


def test_the_keyboard_alone_can_review(show):
    page = show(paper())
    page.focus("summary")
    for key in ("Tab", "ArrowDown", "Enter", "4", "ArrowDown", "c", "Escape"):
        page.keyboard.press(key)

    assert page.is_hidden("#review")
    assert texts(page, ":focus") == ["We train a random forest on its features."]
    sentences = downloaded(page)[0]["sentences"]
    assert [s["label"] for s in sentences if s["label_source"] == "user"] == ["neither", "method"]


def test_a_batch_shows_methods_by_problems_and_leads_to_the_papers(show):
    copy = replace(paper("copy", body=()), duplicate_of="a")
    page = show(paper("a", body=()), paper("b", body=()), copy, paper("c", PARSING, ()))
    page.click("#show-matrix")

    assert texts(page, "thead th") == ["flood mapping", "dependency parsing"]
    assert texts(page, "tbody tr > *") == ["random forest", "2", "1", "radar network", "2", ""]
    page.get_by_label("random forest for dependency parsing: 1 paper").click()
    assert texts(page, "#papers h2") == ["c"]


def test_a_large_batch_is_drawn_in_parts_and_searched_whole(show):
    page = show(*(paper(f"p{n}", title=f"Study {n}") for n in range(25)))
    assert len(texts(page, "#papers h2")) == 20

    page.click("#more")
    assert len(texts(page, "#papers h2")) == 25
    page.fill("#search", "study 24")
    page.wait_for_selector("#clear")
    assert texts(page, "#papers h2") == ["Study 24"]


def test_markup_in_a_paper_stays_text(show):
    markup = "</title></script></noscript><!--<script><img src=x> {{ 7*7 }} &amp;"
    text = f"We propose {markup} for flood mapping\u2028now."
    page = show(paper(markup, text, (), title=markup, doi=markup, source=markup, authors=(markup,)))

    assert page.locator("img").count() == 0
    assert texts(page, ".card h1") == [markup]
    assert page.get_attribute(".card a", "href").startswith("https://doi.org/%3C")
    assert downloaded(page)[0]["text"] == text


def test_a_phone_needs_no_sideways_scrolling_even_for_a_model_without_scores(show):
    lacking = paper("b", without=("scores", "discourse", "roles"))
    page = show(lacking, paper(title="x" * 200), width=340)
    fits = "document.documentElement.scrollWidth <= innerWidth"

    for control in (".sentence", "#choices button", "#show-filters", "#show-matrix"):
        page.click(control)
        assert page.evaluate(fits)
    assert page.is_visible("#section")

"""What belongs to the running text, and in which order."""

import pytest

from tests.sentex_tf.readers.pdf.typeset import (
    BOLD,
    FILLER,
    FILLER_SENTENCES,
    HEIGHT,
    LEFT,
    RIGHT,
)

OPEN = "Once the records from all the stations are cleaned, we cluster the"


@pytest.mark.parametrize("drawn", ["by column", "by row", "right first"])
def test_columns_are_read_left_to_right(paper, drawn):
    left = [("Parsers fail on", LEFT, 100), ("long tables.", LEFT, 112)]
    right = [("We train a", RIGHT, 100), ("small tagger.", RIGHT, 112)]
    orders = {
        "by column": left + right,
        "by row": [left[0], right[0], left[1], right[1]],
        "right first": right + left,
    }
    for text, x, y in orders[drawn]:
        paper.write(text, x, y)
    assert paper.sentences() == ["Parsers fail on long tables.", "We train a small tagger."]


def test_a_narrow_gutter_parts_columns_drawn_by_row(paper):
    for row, line in enumerate(FILLER.split("\n")):
        paper.write(line, LEFT, 100 + 12 * row).write(line, LEFT + 228, 100 + 12 * row)
    assert [s.text for s in paper.read().sentences] == FILLER_SENTENCES * 2


def test_a_short_line_does_not_join_the_column_beside_it(paper):
    left = [
        *FILLER.split("\n")[:2],
        "It is a short line that ends a bit early.",
        *FILLER.split("\n")[2:],
    ]
    right = [*FILLER.split("\n"), "This ends the right column."]
    for row, (a, b) in enumerate(zip(left, right, strict=True)):
        paper.write(a, LEFT, 100 + 12 * row).write(b, LEFT + 228, 100 + 12 * row)
    assert paper.sentences() == [left[2], right[-1]]


def test_a_stretched_space_does_not_cut_a_line(paper):
    paper.write(FILLER).write("The loads are low.", y=148).write("In the dry", 200, 148)
    paper.write("months they are close to nothing in all the streams.")
    assert paper.sentences()[1].startswith("In the dry months")


def test_paragraphs_that_end_level_do_not_cut_the_page(paper):
    for x, name in ((RIGHT, "right"), (LEFT, "left")):
        paper.write(f"{FILLER}\nThis is the upper {name}.", x, 100)
        paper.write(f"{FILLER}\nThis is the lower {name}.", x, skip=12)
    places = [text.removeprefix("This is the ") for text in paper.sentences()]
    assert places == ["upper left.", "lower left.", "upper right.", "lower right."]


def test_references_under_balanced_columns_do_not_swallow_the_right_one(paper):
    paper.write(FILLER).write(FILLER.replace("Rivers", "Brooks"), RIGHT, 100)
    paper.heading("References", y=190).write(FILLER.replace("Rivers", "Cited"), size=8)
    paper.write(FILLER.replace("Rivers", "Cited"), RIGHT, 190, size=8)
    assert [text.split()[0] for text in paper.sentences()] == ["Brooks"]


def test_running_heads_and_page_numbers_are_left_out(paper):
    bodies = [FILLER, FILLER, FILLER + "\nThe model is", "trained twice.\n" + FILLER]
    for number, body in enumerate(bodies, 1):
        paper.write(f"Soil and water, part {number}", y=50).write(body, y=300)
        paper.write(str(number), 300, 750).new_page()
    assert paper.sentences() == ["The model is trained twice."]


def test_a_journal_line_seen_once_is_left_out(paper):
    paper.write(FILLER + "\nThe model is", y=660).write("3", 300, 750).new_page()
    paper.write("J. Soil Res. 12 (2021)", y=50).write("trained twice.", y=80)
    assert paper.sentences() == ["The model is trained twice."]


def test_a_line_at_the_edge_that_does_not_recur_stays(paper):
    paper.write("This line is at the very top.", y=20).write(FILLER, y=300).new_page()
    paper.write(FILLER, y=300).write("This one is at the very bottom.", y=780)
    assert paper.sentences() == ["This line is at the very top.", "This one is at the very bottom."]


@pytest.mark.parametrize("label", ["Figure 2:", "Fig. 2.", "*{Fig. 2}", "Table II.", "Fig. 2 |"])
@pytest.mark.parametrize("size", [8, 10])
def test_a_caption_does_not_interrupt_a_sentence(paper, label, size):
    paper.write(FILLER + "\nWe cluster the").write(f"{label} Loss by epoch.", size=size, skip=60)
    paper.write("vectors by topic.", skip=15)
    assert paper.sentences() == ["We cluster the vectors by topic."]


def test_a_mention_of_a_table_is_not_a_caption(paper):
    paper.write(FILLER).write("Table 2 shows the loss.", skip=12)
    paper.write("Figure 1. Loss by epoch.", size=8, skip=30)
    paper.write("The loads that were measured at each station are in", skip=30)
    paper.write("Table 4. They are low in all of the smaller streams.", RIGHT, 100)
    assert paper.sentences() == [
        "Table 2 shows the loss.",
        "The loads that were measured at each station are in Table 4.",
        "They are low in all of the smaller streams.",
    ]


def test_a_footnote_and_its_mark_are_left_out(paper):
    paper.write(FILLER + "\nWe use a parser^{1} and we cluster the", y=600)
    paper.write("^{1}It can be had from the authors on request at any time.", y=700, size=8)
    paper.new_page().write("vectors by topic.")
    assert paper.sentences() == ["We use a parser and we cluster the vectors by topic."]


def test_a_table_in_the_type_of_the_body_is_left_out(paper):
    paper.write(f"{FILLER}\n{OPEN}").write("Table 1: Stations.", skip=20).rule(LEFT, 330)
    for row in (["Station", "Remark"], ["Upper mill", "It froze in May."], ["Weir", "12.5"]):
        y = paper.y
        paper.write(row[0], y=y).write(row[1], 200, y)
    paper.write("Both were moved once.").rule(LEFT, 330).write("vectors by topic.", skip=15)
    assert paper.sentences() == [f"{OPEN} vectors by topic."]


@pytest.mark.parametrize(("x", "step"), [(45, 1), (58, 1), (560, 1), (45, 5)])
def test_line_numbers_are_left_out(paper, x, step):
    for row, line in enumerate(["We sampled", "30 lakes in", "spring."]):
        paper.write(str(41 + step * row), x, 100 + 24 * row).write(line, y=100 + 24 * row)
    assert paper.sentences() == ["We sampled 30 lakes in spring."]


def test_a_displayed_formula_stays_inside_its_sentence(paper):
    paper.write(FILLER + "\nWe minimise").write("L = a + b", 150, 170).write("(3)", 275, 170)
    paper.write("where a is the CO_{2} cost.", y=192)
    assert paper.sentences() == ["We minimise [formula] where a is the CO2 cost."]


def test_raised_citations_get_brackets_and_exponents_do_not(paper):
    paper.write(
        FILLER + "\nRelapse is common.^{4,5} Trials of BERT^{6-8} took 10^{3} h on 4 m^{2}."
    )
    assert paper.sentences() == [
        "Relapse is common.[4,5]",
        "Trials of BERT[6-8] took 10^3 h on 4 m2.",
    ]


def test_references_and_declarations_go_but_an_appendix_stays(paper):
    paper.heading("1 Introduction").write(FILLER)
    paper.heading("Acknowledgements").write("We thank the keepers of the gauges for their help.")
    paper.heading("References").write("A. Writer. 2020. Sediment in the streams of the hills.")
    paper.heading("A Proofs").write("The bound follows from the sum over all streams.")
    last = paper.read().sentences[2:]
    assert [(s.section, s.text[:9]) for s in last] == [(("Appendix", "Proofs"), "The bound")]


@pytest.mark.parametrize(
    ("headings", "section"),
    [
        (["Appendix A: Proofs"], ("Appendix", "Proofs")),
        (["References", "Appendix"], ("Appendix",)),
        (["References", "A Proofs", "Datasheet"], ("Appendix", "Datasheet")),
        (["References", "Methods"], ("Methods",)),
        (["References", "2 Gauges"], ("Gauges",)),
    ],
)
def test_only_an_appendix_says_so_in_its_path(paper, headings, section):
    paper.heading("1 Introduction").write(FILLER)
    for heading in headings:
        paper.heading(heading).write(FILLER)
    assert paper.read().sentences[-1].section == section


def test_a_section_in_smaller_type_is_kept(paper):
    paper.heading("Results").write("\n".join([FILLER] * 3))
    paper.heading("Methods").write(FILLER.replace("Rivers", "Brooks"), size=8.5)
    assert [s.section for s in paper.read().sentences[6:]] == [("Methods",)] * 2


def test_a_drop_capital_joins_its_word(paper):
    paper.write("T", y=112, size=28, font=BOLD)
    paper.write("he load of a stream is hard to measure, and it\nchanges daily.", 92, 100)
    paper.write(FILLER)
    assert paper.sentences() == ["The load of a stream is hard to measure, and it changes daily."]


def test_stamps_and_watermarks_are_left_out(paper):
    paper.write(FILLER)
    for angle in (45, 45):
        paper.canvas.rotate(angle)
        paper.canvas.drawString(500, -30, "This copy is for peer review only.")
    assert paper.sentences() == []


def test_text_cropped_out_of_a_figure_is_left_out(paper):
    paper.canvas.beginForm("figure", 0, 0, 612, HEIGHT / 2)
    paper.write(FILLER.replace("Rivers", "Hidden"), y=104)
    paper.canvas.endForm()
    paper.canvas.doForm("figure")
    assert [s.text for s in paper.write(FILLER, y=100).read().sentences] == FILLER_SENTENCES

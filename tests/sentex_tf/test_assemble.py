from sentex_tf.assemble import Paragraph, assemble


def test_offsets_slice_the_joined_text():
    paragraphs = [
        Paragraph("Maps 🌍 age. We redraw them.", ("Abstract",)),
        Paragraph("  "),
        Paragraph(("Already split. Kept whole.", "", "Next"), ("Methods",)),
    ]
    document = assemble("id", paragraphs, title="Maps")
    assert [(document.text[s.start : s.end], s.paragraph) for s in document.sentences] == [
        ("Maps 🌍 age.", 0),
        ("We redraw them.", 0),
        ("Already split. Kept whole.", 1),
        ("Next", 1),
    ]
    assert document.title == "Maps"

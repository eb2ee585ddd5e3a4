"""The invisible text that OCR lays over a scan, whose sizes are estimates."""

from statistics import median

from sentex_tf.readers.pdf.layout import Line, Sheet

_TOLERANCE = 0.15


def even_out_sizes(sheets: list[Sheet]) -> None:
    """Give one size to all recognised lines whose sizes are near the usual one."""
    sizes = [line.size for sheet in sheets for line in sheet.lines if line.font.invisible]
    if not sizes:
        return
    usual = median(sizes)
    for sheet in sheets:
        for index, line in enumerate(sheet.lines):
            if line.font.invisible and abs(line.size - usual) <= _TOLERANCE * usual:
                for span in line.spans:
                    span.size = usual
                sheet.lines[index] = Line(line.page, line.spans)

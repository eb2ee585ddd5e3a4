"""Running heads, footers and page numbers: lines at a page's edge that recur on other pages."""

import re
from collections import defaultdict

from sentex_tf.readers.pdf.layout import Line, Sheet, letters

_PAGE_NUMBER = re.compile(r"(?:page )?[-–— ]*\d{1,5}(?: ?(?:of|/) ?\d{1,4})?[-–— ]*", re.I)
# A paper of two pages has no second running head to compare with.
_IMPRINT = re.compile(
    r"^(?:[A-Z][\w.&]* ){1,8}\d{1,4} ?\((?:19|20)\d\d\)[\d ,:e–-]*$"
    r"|^(?:Downloaded (?:from|by|on)|Authorized licensed use|(?:bio|med)Rxiv preprint)\b"
)
_EDGE_ROWS = 4
_EDGE_SHARE = 0.2


def remove_margins(sheets: list[Sheet]) -> None:
    """Remove them from the sheets, from the edge inwards, until a line is the page's own."""
    edges = [(sheet, rows) for sheet in sheets for rows in _edge_rows(sheet)]
    seen: defaultdict[str, list[Line]] = defaultdict(list)
    for _, rows in edges:
        for row in rows:
            for line in row:
                seen[letters(line.text)].append(line)

    def recurs(line: Line) -> bool:
        key = letters(line.text)
        pages = {
            other.page
            for other in seen[key][:200]
            if abs(other.baseline - line.baseline) < 4 and abs(other.size - line.size) < 0.5
        }
        # Two pages can end in the same word, such as "data.", by chance.
        word = line.text[0].islower() and line.text.endswith(".") and len(key) < 20
        # A cover sheet can repeat the title in the same place.
        return bool(key) and not word and len(pages) >= (3 if line.size > 13 else 2)

    for sheet, rows in edges:
        for row in rows:
            found = [
                line
                for line in row
                if _PAGE_NUMBER.fullmatch(line.text) or _IMPRINT.search(line.text) or recurs(line)
            ]
            if not found:
                break
            # What stands beside a page number, in the outermost row, is a running head too.
            gone = row if row is rows[0] and _stands_apart(rows) else found
            sheet.lines = [line for line in sheet.lines if line not in gone]


def _edge_rows(sheet: Sheet) -> list[list[list[Line]]]:
    """Return the outermost rows at the top, and those at the bottom, from the edge inwards."""
    rows: list[list[Line]] = []
    for line in sheet.lines:
        if rows and line.baseline - rows[-1][0].baseline < 3:
            rows[-1].append(line)
        else:
            rows.append([line])
    height = sheet.upright.size[1]
    top = [row for row in rows[:_EDGE_ROWS] if row[0].baseline < _EDGE_SHARE * height]
    bottom = [row for row in rows[-_EDGE_ROWS:] if row[0].baseline > (1 - _EDGE_SHARE) * height]
    return [top, bottom[::-1]]


def _stands_apart(rows: list[list[Line]]) -> bool:
    return len(rows) < 2 or abs(rows[0][0].baseline - rows[1][0].baseline) > 1.8 * rows[0][0].size

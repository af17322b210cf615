"""How much one file may hold."""

MAX_BYTES = 50 * 1024 * 1024
# Unpacked. A cell's markup is many times its content.
MAX_WORKBOOK_BYTES = 250 * 1024 * 1024
# A workbook stores a repeated text once. This counts it in every cell.
MAX_WORKBOOK_TEXT = 100 * 1024 * 1024
MAX_TABS = 200
MAX_CELLS = 10_000_000
# Blank ones too.
MAX_LINES = 5_000_000
MAX_JSON_VALUES = 5_000_000
MAX_JSON_DEPTH = 100
MAX_ROWS = 500_000
# A file with a column per rater holds many labels in a row.
MAX_LABELS = 2_000_000
MAX_COLUMNS = 2_000
MAX_TEXT = 10_000
# Ids, raters, answers, and the names and values of groups.
MAX_NAME = 200

"""What a question and an import file may hold. docs/import-export.md lists the same figures."""

from documents.limits import MEGABYTE

MAX_KEY_LENGTH = 200
MAX_QUESTION_LENGTH = 4_000
MAX_TEXT_LENGTH = 32_000
"""For a quote, an answer or a record. A spreadsheet cell holds little more."""
MAX_CHUNK_ID_LENGTH = 500
MAX_TAG_LENGTH = 100
MAX_TAGS = 50
MAX_EVIDENCE = 5_000
MAX_GRADE = 100
MAX_PAGE = 100_000
MAX_RECORD_DEPTH = 20
MAX_OPEN_INBOX_ITEMS = 10_000

MAX_FILE_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_QUESTIONS = 50_000
MAX_ROWS = 250_000
MAX_COLUMNS = 500
MAX_CELLS = 5_000_000
MAX_REPORTED = 200
"""How many errors, and how many warnings, an import lists."""

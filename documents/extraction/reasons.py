"""Why a file gave no document, and what the user can do about it."""

from tenants.messages import message

REASONS = {
    "bad_id": message("The id in line %(line)s is empty, longer than %(limit)s characters or not printable."),
    "bad_name": message("A file name is empty, longer than %(limit)s characters or not printable."),
    "compression": message("This file is packed with an unusual method. Make an ordinary ZIP archive."),
    "crashed": message("Reading this file took too much memory or stopped unexpectedly."),
    "damaged": message("The file is damaged, or is not what its name says. Save it again."),
    "duplicate": message("The upload holds different documents with this name. Send only one of them."),
    "empty": message("The file holds no text."),
    "empty_archive": message("The archive holds no files."),
    "encrypted": message("The file is encrypted. Save a copy without a password."),
    "locked_word": message(
        "The file is encrypted or in Word's old format. Save it as DOCX without a password."
    ),
    "nested_archive": message("An archive inside an archive is not unpacked. Upload it on its own."),
    "not_corpus": message("Line %(line)s needs the fields “_id” and “text”, both as text."),
    "not_json": message("Line %(line)s is not valid JSON. Each line must hold one whole document."),
    "not_saved": message("The upload could not be saved. Try again."),
    "not_text": message("The file is not readable as text. Save it as UTF-8 and try again."),
    "queries": message("This file holds questions. Import it on the questions page."),
    "quota": message("The documents in this file would exceed your quota."),
    "scanned": message(
        "The PDF holds no text. It is probably a scan: run text recognition (OCR) on it first."
    ),
    "too_large": message("The file is larger than %(limit)s MB."),
    "too_long": message("The text is longer than %(limit)s million characters. Split the file."),
    "too_many_documents": message("The file holds more than %(limit)s documents."),
    "too_many_pages": message("The PDF has more than %(limit)s pages. Split the file."),
    "too_slow": message("Reading this file took longer than %(limit)s seconds. Split the file."),
    "unsupported": message(
        "This file type is not supported. Use PDF, DOCX, HTML, Markdown, text, corpus.jsonl or ZIP."
    ),
}

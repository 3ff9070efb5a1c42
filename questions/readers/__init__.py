"""From the bytes of a question file to checked entries. Nothing here touches the database.

`files` turns any file into a table, `formats` says what its columns mean, and `entries` reads
the rows.
"""

"""IBANs, amounts, dates and numbers with units, in German, Turkish and English spellings."""

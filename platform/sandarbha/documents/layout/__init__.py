"""From positioned words to columns, paragraphs and a whole document in reading order."""

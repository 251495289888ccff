"""Reading a legal order into paragraphs and sentences."""

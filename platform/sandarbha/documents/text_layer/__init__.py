"""Reading the text that a PDF embeds, and checking that it can be trusted."""

"""Opening each kind of input file: PDFs, page images and plain text."""

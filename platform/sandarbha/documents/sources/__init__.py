"""Opening each kind of input file: PDFs, page images and plain text. `page_files` says how to add a format."""

"""Reading the texts to be searched, and cutting them into documents and verses."""

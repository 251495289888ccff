"""What people use to check a corpus: the HTML report and rating sheets."""

"""All that a browser shows: the live view, the teaching page and the reports."""

"""One module for each part of the site. A view takes a `Visit` and returns its response."""

"""marimo notebooks over the snapshot's `report` views. They need the `notebooks` extra; this module does not."""

# Each notebook's module, and its label in the row of links.
NOTEBOOKS = {
    "decisions": "Decisions",
    "ageing": "Open items",
    "lost": "Lost files and gaps",
    "quality": "Redaction, cost and quality",
    "search": "Search",
}
# The module of the page that leads to them.
START = "start"

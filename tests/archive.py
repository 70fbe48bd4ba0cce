"""A small archive of two projects in two monthly exports, for tests of whole runs."""

from pathlib import Path

from support import contents, conversation, write_export

PASSWORD = "-".join(("Quince", "Harbour", "83"))
MARCH = {
    "shop": [
        conversation("We'll use SQLite for the order records.", "Noted.", id="shop-1"),
        conversation(
            f"The admin password is {PASSWORD}. Open question: should we ship to Norway?",
            "That depends on customs.",
            id="shop-2",
            day="2026-03-05",
        ),
    ],
    "café": [conversation("Rule from now on: prices must always include VAT. नमस्ते", "Yes.", id="cafe-1")],
}
APRIL = {
    "shop": [
        *MARCH["shop"],
        conversation("Move the order records from SQLite to Postgres.", "Done.", id="shop-3", day="2026-04-02"),
    ],
    "café": [
        conversation(
            "Rule from now on: prices must always include VAT. नमस्ते",
            "Yes.",
            "We decided to print the menu with Typst.",
            id="cafe-1",
        )
    ],
}


def write(month, folder="in"):
    for project, chats in month.items():
        write_export(Path(folder, project), *chats)
    return folder


def pages(folder="pages"):
    return {path.relative_to(folder): data for path, data in contents(folder).items()}

"""Holds a model's word on who settled an item, and how, to what the cited turns show."""

from collections.abc import Sequence

from ...knowledge.conversation import Conversation
from ...knowledge.readings import Item
from ...text.passages import Passage
from ...text.terms import plain, terms
from ..faithfulness import assents, refuses

Cited = Sequence[tuple[int, Passage]]  # each with the position of its turn

_SHORT_REPLY = 12  # words


def as_evidenced(item: Item, conversation: Conversation, cited: Cited) -> Item | None:
    """Returns the item with no more of a verdict than its quotes bear out, or None if nothing is left of it."""
    turns = conversation.turns
    plans = [turn for turn, _ in cited if turns[turn].act == "plan"]
    said = [(turn, passage) for turn, passage in cited if turns[turn].role == "user"]
    if item.status == "rejected" and plans:
        after = [(turns[turn].act, passage.text) for turn, passage in said if turn > min(plans)]
        if not any(act == "rejection" or refuses(text) for act, text in after):
            return _merely(item, "proposed", rationale="") if item.kind == "decision" else None
    elif item.status == "accepted" and item.by == "user" and not _approved(item, conversation, cited):
        if item.kind in ("requirement", "preference"):
            return None
        last = turns[max(turn for turn, _ in cited)]
        if item.kind == "decision" and (last.role == "user" or last.act == "rejected_plan"):
            return _merely(item, "proposed")
        # With neither a plan nor a word of the user's, the gate refuses it.
        return _merely(item, "accepted") if plans or said else item
    return item


def _merely(item: Item, status: str, **more: str) -> Item:
    return item.model_copy(update={"status": status, "by": "assistant", **more})


def _approved(item: Item, conversation: Conversation, cited: Cited) -> bool:
    """Whether it cites an approved plan, the user on its subject, or the user's reply to a passage that it cites."""
    turns = conversation.turns
    if turns[cited[0][0]].role == "user":  # its statement is checked against its quotes later
        return True
    subject = terms(plain(f"{item.statement} {item.rationale} {cited[0][1].text}"))
    offers = [turn for turn, _ in cited if turns[turn].role == "assistant"]
    for turn, passage in cited:
        if turns[turn].act in ("approved_plan", "answer"):
            return True
        if turns[turn].role == "user":
            direct = any(o < turn and all(t.role != "user" for t in turns[o:turn]) for o in offers)
            agrees = assents(passage.text) and any(offer < turn for offer in offers)
            if terms(plain(passage.text)) & subject or agrees or (direct and len(passage.text.split()) <= _SHORT_REPLY):
                return True
    return False

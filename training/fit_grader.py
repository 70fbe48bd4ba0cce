"""Trains the grader of commits, plans and exchanges, and writes its weights into the package.

    python training/fit_grader.py HOME... [--check]

The homes hold the projects that `accounts.jsonl` names; docs/extraction.md describes them. With --check nothing is
written, and each project is scored by a grader that has not seen it.
"""

import argparse
import json
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from fit import sparse
from scipy.sparse import csr_matrix, hstack, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from onrecord.extractors.offline.accounts import choices, grader, reading
from onrecord.extractors.offline.accounts.grader import OWN, PLACED, ROLES, Grader
from onrecord.extractors.offline.accounts.message import changes_in
from onrecord.extractors.offline.chat.model import Network, pack
from onrecord.extractors.offline.chat.wording import tokens
from onrecord.knowledge.conversation import COMMIT, Activity, Conversation, Turn
from onrecord.knowledge.home import Home
from onrecord.knowledge.records import SURE
from onrecord.knowledge.store.conversations import load_conversations
from onrecord.knowledge.store.snapshot import open_snapshot
from onrecord.models.embeddings.static import embed

LABELS = [Path(__file__).with_name(name) for name in ("accounts.jsonl", "invented_accounts.jsonl")]
STATEMENTS = Path(__file__).with_name("invented_statements.tsv")
FOLDS = 4
LETTERS = dict(zip(ROLES, "CDSPRG", strict=True))  # X is none of them
# By grade: how far a change counts as a choice worth keeping, and how much a newcomer needs it.
WORTH, WEIGHT = (0, 0.3, 1, 1), (0, 0.2, 0.55, 1)
# By a second grade, from 1 to 5, that was given to a statement among all those of its project.
NEEDED = {1: 0.03, 2: 0.2, 3: 0.45, 4: 0.8, 5: 1}


@dataclass(frozen=True)
class Example:
    project: str
    account: reading.Account
    changes: Sequence[dict[str, Any]]  # as labelled, with rows in place of offsets
    roles: str  # a letter for each line
    meaning: np.ndarray

    def targets(self, names: Sequence[str]) -> np.ndarray:
        """Returns a column for each name, with NaN where the labels do not say."""
        blank = np.zeros(len(self.account.lines))
        truth = {name: blank + (np.nan if name == "weight" else 0) for name in (*OWN, *PLACED)}
        truth |= {role: np.array([own == letter for own in self.roles]) for role, letter in LETTERS.items()}
        for change in sorted(self.changes, key=lambda change: change["grade"]):
            head, grade = change["head"], change["grade"]
            truth["states"][[head, *change["others"]]] = truth["heads"][head] = WORTH[grade]
            truth["weight"][head] = _weight(change)
            truth["why"][[] if change["why"] is None else change["why"]] = 1
        return np.column_stack([truth[name] for name in names])


def examples_in(homes: Sequence[Path]) -> list[Example]:
    labels = [json.loads(line) for file in LABELS for line in file.read_text(encoding="utf-8").splitlines()]
    conversations = [_invented(row["conversation"], *row["texts"]) for row in labels if "texts" in row]
    for home in homes:
        with open_snapshot(Home(home)) as snapshot:
            conversations += load_conversations(snapshot, sorted({row["conversation"] for row in labels}))
    accounts = {(one.id, *_place(line)): a for one in conversations for a in _accounts(one) for line in a.lines}
    examples = []
    for row in labels:
        account = accounts.get((row["conversation"], *row["changes"][0]["head"]))
        rows = {_place(line): n for n, line in enumerate(account.lines)} if account else {}
        if (
            account
            and len(row["roles"]) == len(rows)
            and all(tuple(change["head"]) in rows for change in row["changes"])
        ):
            changes = [
                change
                | {
                    "head": rows[tuple(change["head"])],
                    "others": [rows[place] for place in map(tuple, change["others"]) if place in rows],
                    "why": rows.get(tuple(change["why"] or ())),
                }
                for change in row["changes"]
            ]
            meaning = embed([line.text for line in account.lines])
            examples.append(Example(row["project"], account, changes, row["roles"], meaning))
    print(f"{len(examples)} of {len(labels)} labelled accounts were found.")
    return examples


def _invented(id: str, first: str, report: str | None = None) -> Conversation:
    """Returns a chat of one plan, or of a prompt, an edit and a report."""
    if report is None:
        return Conversation(id, "invented", "", (Turn("0", "assistant", first, act="plan"),))
    turns = (Turn("0", "user", first), Turn("1", "assistant", report))
    return Conversation(id, "invented", "", turns, (Activity("edit", "edit", "src/app", "0"),))


def _place(line: reading.Line) -> tuple[int, int]:
    return line.sentence.turn, line.sentence.start


def _accounts(one: Conversation) -> Iterator[reading.Account]:
    if one.source == COMMIT:
        yield reading.of_commit(one, changes_in(one.turns[0].text))
    else:
        yield from reading.exchanges(one)
        yield from (reading.of_plan(one, n) for n, turn in enumerate(one.turns) if turn.act in reading.PLAN_ACTS)


def fit(examples: Sequence[Example]) -> Grader:
    model = _vocabulary(examples)
    lines = [line for example in examples for line in example.account.lines]
    changes = [(n, change) for n, example in enumerate(examples) for change in example.changes]
    # The labels' own statements teach it the wording of a model's records.
    logged = [row.split("\t") for row in STATEMENTS.read_text(encoding="utf-8").splitlines()]
    texts = [*(line.text for line in lines), *(c["statement"] for _, c in changes), *(text for _, text in logged)]
    under = [line.under for line in lines] + [""] * (len(texts) - len(lines))
    phrases = sparse(list(map(model.numbers, texts, under)), len(model.phrases))
    x = hstack([phrases, grader.shapes(texts, embed(texts))], format="csr")
    weights = [*(_weight(change) for _, change in changes), *(NEEDED[int(grade)] for grade, _ in logged)]
    worded = [[_as_statement(weight).get(name, np.nan) for name in OWN] for weight in weights]
    y = np.vstack([*(example.targets(OWN) for example in examples), worded])
    sizes = [len(example.account.lines) for example in examples]
    folds = np.array([*np.repeat(range(len(examples)), sizes), *(n for n, _ in changes), *range(len(logged))]) % FOLDS
    unseen = np.zeros(y.shape, np.float32)
    for fold in range(FOLDS):
        linear = _linear(x[folds != fold], y[folds != fold])
        unseen[folds == fold] = x[folds == fold] @ linear[:-1] + linear[-1]
    odds = list(zip(examples, np.split(unseen[: len(lines)], np.cumsum(sizes)[:-1]), strict=True))
    placed = np.vstack([grader.place_features(e.account, own, e.meaning) for e, own in odds])
    pairs, same = zip(*(_pairs(e, own) for e, own in odds), strict=True)
    return replace(
        model,
        linear=_linear(x, y),
        place=_network(placed, np.vstack([example.targets(PLACED) for example in examples]), width=64, epochs=8),
        pair=_network(np.vstack(pairs), np.concatenate(same)[:, None], width=16, epochs=8),
    )


def _weight(change: dict[str, Any]) -> float:
    first = WEIGHT[change["grade"]]
    return (first + 2 * NEEDED[change["needed"]]) / 3 if "needed" in change else first


def _as_statement(weight: float) -> dict[str, float]:
    return {"weight": weight} | ({"choice": 1} if weight >= 0.5 else {})


def _vocabulary(examples: Sequence[Example]) -> Grader:
    """Keeps only what several projects say, so that it learns how people decide and not what one project is about."""

    def shared(used: Sequence[set[str]], accounts: int, projects: int) -> list[str]:
        counts, users = Counter[str](), defaultdict[str, set[str]](set)
        for example, own in zip(examples, used, strict=True):
            counts.update(own)
            users[example.project] |= own
        return sorted(k for k, n in counts.items() if n >= accounts and sum(k in u for u in users.values()) >= projects)

    said = [
        [*((line.text, line.under) for line in e.account.lines), *((c["statement"], "") for c in e.changes)]
        for e in examples
    ]
    words = frozenset(shared([{word for text, _ in own for word in tokens(text)} for own in said], 6, 3))
    phrases = shared([{p for line in own for p in grader.phrases_of(*line, words)} for own in said], 4, 2)
    nothing = Network(*[np.zeros(0)] * 4)
    return Grader(words, {phrase: n for n, phrase in enumerate(phrases)}, np.zeros(0), nothing, nothing)


def _linear(x: csr_matrix, y: np.ndarray) -> np.ndarray:
    """Returns logistic regression's weights, then its bias. Each row counts as a yes and a no, by its target."""
    weights = []
    for column in y.T:
        yes, no = column > 0, column < 1
        learner = LogisticRegression(C=2, solver="liblinear", dual=True, tol=0.01, max_iter=2000, random_state=0)
        truth = [1] * yes.sum() + [0] * no.sum()
        learner.fit(vstack([x[yes], x[no]]), truth, np.concatenate([column[yes], 1 - column[no]]))
        weights.append(np.append(learner.coef_[0], learner.intercept_))
    return np.array(weights, np.float32).T


def _pairs(example: Example, odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two lines are about different things if they state different changes, or one heads a change and one nothing."""
    count = len(example.account.lines)
    member = np.zeros((count, len(example.changes)), bool)
    for column, change in enumerate(example.changes):
        member[[change["head"], *change["others"]], column] = True
    stating = member.any(axis=1)
    known = (stating & stating[:, None] & ~np.eye(count, dtype=bool)).ravel()
    return grader.pair_features(example.account, odds, example.meaning)[known], (member @ member.T).ravel()[known]


def _network(x: np.ndarray, y: np.ndarray, width: int, epochs: int) -> Network:
    """Each copy sees its own draw of the targets that lie between no and yes."""
    mean, spread = x.mean(axis=0), x.std(axis=0) + 1e-3
    layers = []
    for seed in range(6):
        drawn = np.random.default_rng(seed).random((len(y), 1)) < y
        learner = MLPClassifier((width,), alpha=0.1, max_iter=epochs, batch_size=64, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is the point
            learner.fit((x - mean) / spread, drawn.squeeze())
        (hidden, output), (hidden_bias, output_bias) = learner.coefs_, learner.intercepts_
        layers.append((hidden / spread[:, None], hidden_bias - (mean / spread) @ hidden, output, output_bias))
    return Network(*(np.array(part, np.float32) for part in zip(*layers, strict=True)))


def check(examples: Sequence[Example]) -> None:
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    weights = []
    for project in sorted({example.project for example in examples} - {"invented"}):
        model = fit([example for example in examples if example.project != project])
        for example in (example for example in examples if example.project == project):
            weighed = model.statements([change["statement"] for change in example.changes])["weight"]
            weights += [(c["grade"], w) for c, w in zip(example.changes, weighed, strict=True) if c["grade"]]
            left, counts = list(example.changes), tally[example.account.form]
            counts["wanted"] += sum(change["grade"] >= 2 for change in left)
            for choice in (c for c in choices.choices_in(example.account, model) if c.confidence >= SURE):
                row = example.account.lines.index(choice.lines[0])
                change = next((c for c in left if row in (c["head"], *c["others"])), None)
                counts["found"] += 1
                if change:
                    left.remove(change)
                    why = choice.why and choice.why.sentence
                    labelled = None if change["why"] is None else example.account.lines[change["why"]].sentence
                    counts.update(decision=change["grade"] >= 1, kept=change["grade"] >= 2)
                    counts.update(reasons=bool(why), explained=bool(why and labelled and why.end == labelled.end))
    for form, n in tally.items():
        print(
            f"{form}: {n['found']} records, {n['decision'] / n['found']:.0%} of them decisions and "
            f"{n['kept'] / n['found']:.0%} worth keeping; recall {n['kept'] / n['wanted']:.0%} of {n['wanted']}; "
            f"{n['explained']} of {n['reasons']} reasons are the labelled one"
        )
    print(f"Weight tells decisions worth keeping from minor ones with AUC {_auc(weights):.2f}")


def _auc(weights: Sequence[tuple[int, float]]) -> float:
    return roc_auc_score([grade >= 2 for grade, _ in weights], [weight for _, weight in weights])


def save(model: Grader) -> None:
    networks = {f"{n}.{part}": array for n in ("place", "pair") for part, array in vars(getattr(model, n)).items()}
    words, phrases, linear = pack(sorted(model.words)), pack(list(model.phrases)), model.linear.astype(np.float16)
    np.savez_compressed(grader.WEIGHTS, allow_pickle=False, words=words, phrases=phrases, linear=linear, **networks)
    print(f"Wrote {grader.WEIGHTS.name}. Raise VERSION in the packages chat, commits and consolidation.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", type=Path, nargs="+")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    found = examples_in(arguments.homes)
    check(found) if arguments.check else save(fit(found))

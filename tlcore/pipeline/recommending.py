"""A saved recommender's lists for the users that some tables name."""

from collections.abc import Iterator, Sequence

import pandas as pd

from tlcore.data.readers.ratings import read_history, read_users
from tlcore.data.readers.table import Table
from tlcore.methods.ranking.feedback import UNKNOWN, look_up
from tlcore.notes import Note
from tlcore.pipeline.recommender import Recommender

Lists = Iterator[tuple[float, pd.DataFrame]]  # the share done, and the lists of the next few users


def lists_for(model: Recommender, tables: Sequence[Table], n: int) -> tuple[list[Note], Lists]:
    """Notes, and the lists. A new user's rows decide their list, and no one gets an item of their rows."""
    users, notes = pd.Index([user for table in tables for user in read_users(table)]).unique(), []
    history = pd.concat([read_history(table, model.items_) for table in tables], ignore_index=True)
    if (is_unknown := look_up(model.items_, history["item"]) == UNKNOWN).any():
        example = history["item"][is_unknown].iloc[0]
        text = f"Rows left out for an item that the model lacks: {is_unknown.sum():,}, such as {example!r}."
        notes.append(Note.remark("unknown-items", text))
    history = history[~is_unknown]
    new, has_rows = look_up(model.users_, users) == UNKNOWN, users.isin(history["user"])
    for code, who, chosen in [
        ("new-users", "New users, whose lists come from their own rows", new & has_rows),
        ("unknown-users", f"Unknown users, who get {model.UNKNOWN_USERS_GET}", new & ~has_rows),
        (
            "known-users",
            "Known users, whose rows here only keep those items off their lists",
            ~new & has_rows,
        ),
    ]:
        if chosen.any():
            notes.append(Note.remark(code, f"{who}: {chosen.sum():,}, such as {users[chosen][0]!r}."))

    def lists() -> Lists:
        newcomers, others = users[new & has_rows], users[~(new & has_rows)]
        skipped = history if len(history) else None
        for done, table in model.iter_recommend(others, n, not model.predicts_ratings_, skipped):
            yield done * len(others) / len(users), table
        rows = history.groupby("user").indices
        for done, user in enumerate(newcomers, start=len(others) + 1):
            table = model.recommend_for(history.iloc[rows[user]], n).assign(user=user)
            yield done / len(users), table[list(model.COLUMNS)]

    return notes, lists()

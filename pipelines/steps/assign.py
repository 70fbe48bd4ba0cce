"""PLACEHOLDER for its owner to fill."""

from .context import Run


def assign_projects(run: Run) -> None:
    sql = "SELECT id, coalesce(asked_project, repository, folder, 'unassigned'), '' FROM conversations"
    if run.store.tuples(f"{sql} EXCEPT SELECT * FROM assignments"):
        with run.store.transaction():
            run.store.execute(f"DELETE FROM assignments; INSERT INTO assignments {sql}")

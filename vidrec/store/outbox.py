"""The alerts that one broker or webhook has not taken yet. They outlast a restart."""

from vidrec.store.database import Database

MAX_WAITING = 10_000  # for each target; past it the oldest go


class Outbox:
    def __init__(self, database: Database, target: str) -> None:
        self._db, self._target = database, target

    def add(self, sighting: int) -> bool:
        with self._db.transaction():
            sql = "INSERT INTO outbox (target, sighting) SELECT ?, id FROM sightings WHERE id = ?"
            added = self._db.run(sql, self._target, sighting)
            self._db.run(
                "DELETE FROM outbox WHERE id IN"
                " (SELECT id FROM outbox WHERE target = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                *(self._target, MAX_WAITING),
            )
        return bool(added)

    def oldest(self) -> tuple[int, int] | None:
        """The entry and its sighting."""
        sql = "SELECT id, sighting FROM outbox WHERE target = ? ORDER BY id LIMIT 1"
        rows = self._db.rows(sql, self._target)
        return (rows[0][0], rows[0][1]) if rows else None

    def remove(self, entry: int) -> None:
        self._db.run("DELETE FROM outbox WHERE id = ?", entry)

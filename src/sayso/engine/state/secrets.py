"""The secrets that a run has used. Only those are masked in what it computes with."""

from collections.abc import Collection

from sayso.engine.journal import Journal
from sayso.flow.masking import Masker
from sayso.store import secrets
from sayso.store.database import Store
from sayso.store.journal import Entry
from sayso.text import Text

_USED = "!secrets"


class RunSecrets:
    def __init__(self, store: Store, journal: Journal, named: set[str]) -> None:
        """`named` are those that the run may have used without a record of it."""
        # `pasted` is for what is only shown to people.
        self._stored, self.pasted = secrets.opened(store)
        self._journal = journal
        memo = journal.get(_USED)
        self._names = named | set(memo.output if memo else ())
        # Of connections. They are not journalled, and are added again whenever they are sent.
        self._credentials: set[str] = set()
        self.used = self._masker()

    def _masker(self) -> Masker:
        return Masker([*self._credentials, *(self._stored[name] for name in self._names if name in self._stored)])

    def add(self, credentials: Collection[str]) -> None:
        if not self._credentials.issuperset(credentials):
            self._credentials.update(credentials)
            self.used = self._masker()

    def use(self, name: str) -> str:
        if name not in self._stored:
            raise secrets.not_set(name)
        if name not in self._names:
            self._names.add(name)
            self.used = self._masker()
            self._journal.put(Entry(_USED, kind="memo", status="done", output=sorted(self._names)))
        return self._stored[name]

    def hidden(self, message: Text) -> Text:
        return self.pasted.message(self.used.message(message))

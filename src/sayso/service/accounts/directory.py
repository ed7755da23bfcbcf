"""Whom a name in a workflow means, and who may act for whom."""

from functools import cached_property

from sayso.service.accounts.profiles import UserProfile
from sayso.service.actors import Actor, spelled
from sayso.store import users
from sayso.store.database import Store
from sayso.store.users import Account, Former


def actor_of(account: Account) -> Actor:
    return Actor(account.id, account.role, frozenset(account.groups))


class Directory:
    """The people as they are at one moment. Each request or round of a task makes its own."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._principals: dict[str, list[Actor]] = {}

    @cached_property
    def accounts(self) -> dict[str, Account]:
        return {account.name: account for account in users.everyone(self._store)}

    @cached_property
    def _former(self) -> list[Former]:
        return users.former(self._store)

    def loaded(self) -> "Directory":
        """For use inside a transaction, where it must read nothing more."""
        _ = self.accounts, self._former
        return self

    @cached_property
    def active(self) -> list[Actor]:
        return [actor_of(account) for account in self.accounts.values() if not account.is_disabled]

    def profile(self, actor: Actor) -> UserProfile:
        return UserProfile.model_validate(self.accounts[actor.login].profile)

    def id_of(self, name: str, at: float) -> str:
        """Who had the name at that time. Until it is given again, it still means the last who had it."""
        name = spelled(name)
        before = [each for each in self._former if each.name == name]
        if then := next((each for each in before if each.removed_at > at), None):
            return then.id
        return self.accounts[name].id if name in self.accounts else before[-1].id if before else name

    @cached_property
    def _absent(self) -> list[tuple[Actor, str]]:
        away = (each for each in self.accounts.values() if each.profile.get("absence"))
        absences = ((actor_of(each), UserProfile.model_validate(each.profile).absence) for each in away)
        return [(actor, absence.stand_in) for actor, absence in absences if absence and absence.is_now]

    def acted_for_by(self, actor: Actor) -> list[Actor]:
        """Those who are away or have left, and whose questions the person may answer. A stand-in's do not pass on."""
        if actor.name not in self._principals:
            self._principals[actor.name] = [
                *(absent for absent, stand_in in self._absent if stand_in == actor.name),
                *(Actor(each.id, "runner") for each in self._former if each.successor == actor.name),
            ]
        return self._principals[actor.name]

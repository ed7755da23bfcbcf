"""Sayso: say the job, confirm the plan, get a workflow that is safe to leave alone."""

# Every command imports this module, so it imports nothing until a name is used; not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from sayso.sdk import Result, SaysoError, run, run_async
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'sayso' has no attribute {name!r}")
        import sayso.sdk

        return getattr(sayso.sdk, name)


__all__ = ["Result", "SaysoError", "run", "run_async"]

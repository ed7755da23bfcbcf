"""Lists as SQL parameters."""

import re

from sayso.flow.statement import Statement

_IN = re.compile(r"(?i)\b(NOT\s+)?IN\s*(\(\s*)?$")


def spread(sql: Statement, backend: str) -> Statement:
    """`IN {{ ids }}` and `IN ({{ ids }})` get a parameter for each entry of the list."""
    parts, values = [sql.parts[0]], []
    for value, after in zip(sql.values, sql.parts[1:], strict=True):
        found = _IN.search(parts[-1]) if isinstance(value, list) else None
        if found is None or (found[2] and not after.lstrip().startswith(")")):
            parts.append(after)
            values.append(value)
            continue
        before, negation = parts.pop()[: found.start()], found[1] or ""
        after = after.lstrip()[1:] if found[2] else after
        if value:
            parts += [f"{before}{negation}IN (", *[", "] * (len(value) - 1), f"){after}"]
            values += value
        elif backend == "postgresql":
            parts.append(before + ("<> ALL('{}')" if negation else "= ANY('{}')") + after)
        else:
            parts.append(f"{before}{negation}IN (SELECT NULL FROM (SELECT 1) AS one WHERE 1 = 0){after}")
    return Statement(tuple(parts), tuple(values))

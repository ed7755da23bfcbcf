"""The workflow document, its templates and its checker. Nothing here does I/O."""

import zoneinfo

# The machine's own zone rules may be years old, and machines of a fleet must agree. This leaves those of `tzdata`.
zoneinfo.reset_tzpath([])

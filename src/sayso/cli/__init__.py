"""The command line."""

import time

# Before the slow imports: `answer` means the question that was open when the command began.
BEGAN_AT = time.time()

"""Published workflows, and each way in to them."""

# Imported for its duties, which a server finds only in the modules of `service` itself.
from sayso.service.publishing import callbacks as callbacks

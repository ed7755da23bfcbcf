"""Running a workflow over a data set, and scoring each case."""

# Imported for its duty, which a server finds only in the modules of `service` itself.
from sayso.service.evaluation import batches as batches

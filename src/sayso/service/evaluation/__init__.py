"""Running a workflow over a data set, and scoring each case."""

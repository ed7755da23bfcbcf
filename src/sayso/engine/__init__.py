"""Runs workflows. Read it in the order of its imports: run, walk, step, guard, attempt, state, journal."""

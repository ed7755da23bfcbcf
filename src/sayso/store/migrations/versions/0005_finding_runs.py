"""Runs can be found by their inputs, keys, people and decisions"""

import sqlalchemy as sa
from alembic import op

from sayso.store import run_words

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "run_words",
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("word", "run_id", name=op.f("pk_run_words")),
    )
    op.create_index(op.f("ix_run_words_run_id"), "run_words", ["run_id"])
    op.create_index(op.f("ix_runs_started_by_id"), "runs", ["started_by", "id"])
    op.create_index(op.f("ix_runs_trigger_id"), "runs", ["trigger", "id"])
    db = op.get_bind()
    for id, started_by, terms in db.execute(sa.text("SELECT id, started_by, terms FROM runs").columns(terms=sa.JSON)):
        run_words.add(db, id, run_words.of_terms(terms, started_by))
    for id, key in db.execute(sa.text('SELECT run_id, "key" FROM business_keys')):
        run_words.add(db, id, run_words.words_in(key))
    answered = sa.text("SELECT run_id, answer FROM questions WHERE answer IS NOT NULL").columns(answer=sa.JSON)
    for id, answer in db.execute(answered):
        words = [run_words.of_person(answer["by"])] if answer["by"] else []
        decision = [run_words.of_decision(answer["choice"])] * (answer["choice"] in ("approve", "reject"))
        run_words.add(db, id, words + decision)

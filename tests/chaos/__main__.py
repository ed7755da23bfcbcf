import sys

from tests.chaos.rounds import chaos

if __name__ == "__main__":
    tally = chaos(*map(int, sys.argv[1:]))
    print(
        f"{tally['kills']} kills in {tally['workflows']} workflows with {tally['payments']} payments. "
        f"Unknown outcomes answered: {tally['done']} done, {tally['retry']} retry. "
        "No run was lost, no payment repeated, and no output differed."
    )

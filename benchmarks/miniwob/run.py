"""Runs a workflow for each kind of MiniWoB++ task, and counts the episodes that the task's own page rewards.

pip install --no-deps miniwob
python benchmarks/miniwob/run.py [--seeds 10] [--first-seed 0] [TASK ...]
"""

import argparse
import importlib.util
import os
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from tasks import TASKS, click, line, read

from sayso.service import runs, workflows
from sayso.service.workspace import Workspace

# Seeds the episode as MiniWoB++'s own environment does, and reports its raw reward.
# The time limit is raised from 10 s, so that a busy machine does not decide the score.
HOOK = b"""<script>
core.EPISODE_MAX_TIME = 60000;
const begin = core.startEpisodeReal, end = core.endEpisode;
core.startEpisodeReal = () => { Math.seedrandom(Number(core.QueryString.seed)); begin(); };
core.endEpisode = (...outcome) => {
  end(...outcome);
  fetch(`/reward?page=${location.pathname}&seed=${core.QueryString.seed}&reward=${WOB_RAW_REWARD_GLOBAL}`);
};
</script>"""

rewards = {}


class Pages(SimpleHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if address.path == "/reward":
            query = {name: values[0] for name, values in parse_qs(address.query).items()}
            rewards.setdefault((Path(query["page"]).stem, int(query["seed"])), float(query["reward"]))
            page = b""
        elif address.path.endswith(".html"):
            page = Path(self.translate_path(address.path)).read_bytes() + HOOK
        else:
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        return self.wfile.write(page)

    def log_message(self, *_):
        pass


def episodes(site, task, seeds):
    opening = "browser_open", {"url": f"{site}/miniwob/{task}.html?seed={{{{ item }}}}"}
    ended = "browser_wait", {"selector": "#sync-task-cover"}
    body = line(opening, click("#sync-task-cover"), read("#query", "q"), *TASKS[task], ended)
    body["nodes"][1]["effect"] = "read"
    return "foreach", {"items": list(seeds), "body": body, "on_item_error": "continue"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=f"of: {', '.join(TASKS)}")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    if (package := importlib.util.find_spec("miniwob")) is None or package.origin is None:
        parser.error("the pages are missing. Run: pip install --no-deps miniwob")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Pages, directory=Path(package.origin).with_name("html")))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    seeds, tasks = range(options.first_seed, options.first_seed + options.seeds), options.tasks or list(TASKS)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SAYSO_HOME=home, SAYSO_PACE="fast")
        os.environ.pop("SAYSO_DATABASE_URL", None)
        with Workspace() as space:
            site = f"http://127.0.0.1:{server.server_port}"
            for task in tasks:
                workflows.save(space, line(episodes(site, task, seeds)), name=task)
            # As parts of one run, they share a browser.
            document = line(*(("subflow", {"workflow": task}) for task in tasks))
            result = runs.wait(space, runs.start(space, workflows.pin_unsaved(space, document), {}, consent=True))
    solved = {task: sum(rewards.get((task, seed)) == 1 for seed in seeds) for task in tasks}
    for task, count in solved.items():
        print(f"{task:24}{count:3} of {len(seeds)}")
    for fault in [*result.errors, *result.items]:
        print(f"{fault.code}: {fault.message[:160]}")
    perfect = sum(count == len(seeds) for count in solved.values())
    print(
        f"{sum(solved.values())} of {len(solved) * len(seeds)} episodes; {perfect} of {len(solved)} kinds at every seed"
    )


if __name__ == "__main__":
    main()

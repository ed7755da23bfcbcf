"""python -m benchmarks [NAME…]"""

import compileall
import sys
from pathlib import Path

import sayso
from benchmarks import browser, canvas, engine, fleet, history, isolation, n8n, processes, tables

MEASURES = {
    "chain": engine.chain,
    "throughput": engine.throughput,
    "http": engine.http_chain,
    "n8n": n8n.against_n8n,
    "fleet": fleet.more_workers,
    "isolation": isolation.beside_heavy_runs,
    "disk": isolation.beside_a_full_disk,
    "crowd": isolation.beside_a_crowd,
    "csv": tables.csv_to_workbook,
    "rows": tables.many_rows,
    "items": processes.many_items,
    "nodes": processes.many_nodes,
    "start": processes.start_up,
    "waiting": history.waiting_runs,
    "ready": history.readiness,
    "history": history.stored_runs,
    "browser": browser.thirty_actions,
    "canvas": canvas.frames,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - MEASURES.keys():
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: {', '.join(MEASURES)}")
    # As pip does on installing. With PYTHONDONTWRITEBYTECODE set, a checkout would be compiled at every start.
    compileall.compile_dir(Path(sayso.__file__).parent, quiet=1)
    print("| Work | Measured | Ratio | Target | Met |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or MEASURES:
        for figure in MEASURES[name]():
            print(figure, flush=True)

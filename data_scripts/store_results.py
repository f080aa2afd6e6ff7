"""Make whole runs of `vclab reproduce` the stored results, and put their verdicts in the manual.

python -m data_scripts.store_results DIR [DIR]
"""

import json
import re
import shutil
import sys
from pathlib import Path

from vclab.experiments.reproduce import STORED, stored_results, verdicts
from vclab.experiments.tables import markdown

MANUAL = Path(__file__).parents[1] / "docs" / "reproductions.md"

if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:]):
        run = json.loads((folder / "run.json").read_text("utf-8"))
        if run["differences"]:
            sys.exit(f"{folder}: is not our whole run. {run['differences'][0]}")
        paper = run["paper"]
        shutil.copyfile(folder / "results.csv", STORED / f"{paper}.csv")
        del run["seconds"]  # the manual has the timings
        (STORED / f"{paper}.json").write_text(json.dumps(run, indent=2) + "\n", "utf-8")
        start, end = f"<!-- verdicts: {paper} -->", "<!-- end -->"
        block = f"{start}\n\n{markdown(verdicts(paper, stored_results(paper)))}\n\n{end}"
        text = re.sub(f"{start}.*?{end}", block, MANUAL.read_text("utf-8"), flags=re.DOTALL)
        MANUAL.write_text(text, "utf-8")

"""The three experiments of Park and Cho (2004), on the rebuilt survey."""

from trees.analysis.paper import run_paper
from trees.reports.experiment_tables import sweep_text

if __name__ == "__main__":
    seconds: dict[str, float] = {}
    rows = [row for row, _ in run_paper(seconds)]
    print(sweep_text(rows, "rows", seconds).partition("\n\n")[0])

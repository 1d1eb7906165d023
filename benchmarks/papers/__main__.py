"""python -m benchmarks.papers DATA"""

import argparse
from pathlib import Path

from benchmarks.papers import kong, lei

parser = argparse.ArgumentParser(description="The tables of both papers, as Markdown.")
parser.add_argument("data", type=Path)
parser.add_argument("--only", choices=("lei", "kong"))
parser.add_argument("--splits", type=int, default=10)
parser.add_argument("--first-seed", type=int, default=0, help="settings were chosen on 100 and 101")
args = parser.parse_args()
for name, paper in (("lei", lei), ("kong", kong)):
    if args.only in (None, name):
        paper.run(args.data, range(args.first_seed, args.first_seed + args.splits))

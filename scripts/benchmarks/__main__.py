"""Measure the site beside other tools and print a Markdown table."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import building, copies, reading
from kenzan.site.math.mathjax import installed

STEPS = (building.cold, building.check, building.hard, building.rebuild, building.serve, reading.paint, building.scale)
MEASUREMENTS = {step.__name__: step for step in STEPS}


def main() -> None:
    parser = argparse.ArgumentParser("scripts/benchmark", description="ほかの道具と並べて測り、比を表にします。")
    parser.add_argument("names", nargs="*", metavar="項目", help=f"{', '.join(MEASUREMENTS)}（省略するとすべて）")
    names = parser.parse_args().names or list(MEASUREMENTS)
    if unknown := set(names) - set(MEASUREMENTS):
        parser.error(f"{', '.join(unknown)} という項目はありません。")
    installed()
    print("| 測るもの | kenzan | 比べる相手 | 相手の値 | 比 | 目標 |\n|---|--:|---|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        site = copies.ours(Path(scratch, "ours"))
        for name in dict.fromkeys(names):
            Path(scratch, name).mkdir()
            for row in MEASUREMENTS[name](site, Path(scratch, name)):
                print(row, flush=True)


if __name__ == "__main__":
    main()

"""Draws speed against size, from the table that `benches/run sizes` prints. Needs matplotlib.

Usage: benches/run sizes | python3 benches/plot.py docs/sizes.svg
"""

import re
import sys
from collections import defaultdict

import matplotlib.pyplot as plt

ratios: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
for line in sys.stdin:
    if row := re.match(r"\| (\d+)x\d+ (.+) (f32|f64) \| [^|]+ \| [^|]+ \| ([\d.]+) \|", line):
        ratios[row[2]][row[3]][int(row[1])] = float(row[4])

plt.rcParams.update({"svg.fonttype": "none", "font.size": 9})
figure, panels = plt.subplots(2, 5, figsize=(11, 4.6), sharex=True, sharey=True, layout="constrained")
for panel, (work, by_type) in zip(panels.flat, ratios.items()):
    panel.axhline(1, color="grey", linewidth=1)
    for number, by_size in by_type.items():
        panel.plot(by_size.keys(), by_size.values(), marker=".", label=number)
    panel.set(title=work, yscale="log", ylim=(0.45, 7), xticks=[8, 16, 24, 32])
    panel.set_yticks([0.5, 1, 2, 4], ["0.5", "1", "2", "4"])
    panel.minorticks_off()
panels[0, 0].legend(frameon=False)
figure.supxlabel("Size")
figure.supylabel("Speed over the best of nalgebra, faer and Eigen")
figure.savefig(sys.argv[1], metadata={"Date": None, "Creator": None})

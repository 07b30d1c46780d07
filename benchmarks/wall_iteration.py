"""Time one compiled analysis of a study with this mesh size, and print one line of JSON."""

import json
import sys
import time
from pathlib import Path

from crackfit.study.reading import read_study
from fem_solve.smeared.fields import Playback
from fem_solve.solver import solver_for

study, mesh = Path(sys.argv[1]), f"mesh.size={sys.argv[2]} mm"
solver_for(read_study(study, [mesh, "response.until=0.01 mm"])).solve({})
solver = solver_for(read_study(study, [mesh]))
start = time.process_time()
runs = solver.solve({})
result = {
    "seconds": time.process_time() - start,
    "iterations": runs.diagnostics["iterations"][0],
    "cells": len(Playback(solver).cells),
    "equations": solver.analysis.numbering.size,
    "width": solver.analysis.numbering.width,
    "peak": runs.response["force"].max(),
}
print(json.dumps(result))

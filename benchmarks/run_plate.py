"""Time the plate's commands beside NGSolve, and print their tables of docs/performance.md."""

import os
import statistics
import tempfile
import time
from pathlib import Path

import h5py
import ngsolve_plate
import numpy as np
import plate_studies as studies
from run import CORES, HERE, added_cost, batch, heading, once, row, timed

FOLDER, EXAMPLE = HERE.parent / "tests/reference/plate", HERE.parent / "data/cracked-plate"
OMEGA = range(5, 41, 5)
AS_REFERENCE = {str(list(OMEGA)): "[0, 5, 15, 25, 40]"}
# Each with a large batch, and with a reference file inside its priors and that file's cracks.
CASES = {
    "Base crack": (studies.BASE, 16_384, "base_xc1.5_lc0.4", {"base": [(1.5, 0.4)]}),
    "Interior crack": (
        studies.INTERIOR,
        8192,
        "interior_inclined",
        {"slits": [(3.4, 4.55, 4.6, 5.45)]},
    ),
    "Two base cracks": (studies.TWO_BASE, 8192, "two_base", {"base": [(2.5, 1), (6.5, 1.4)]}),
    "Edge crack": (studies.EDGE, 12, "edge_left", {"slits": [(0, 4, 1.5, 4)]}),
}


def missed(response, name):
    parts = np.loadtxt(FOLDER / f"{name}.csv", delimiter=",", skiprows=1, usecols=(3, 4, 5, 6))
    expected = parts.view(complex).reshape(10, -1)
    misses = response.reshape(10, -1) - expected
    return np.max(np.linalg.norm(misses, axis=1) / np.linalg.norm(expected, axis=1))


def peer_seconds(case):
    def seconds():
        start = time.process_time()
        ngsolve_plate.run(case, OMEGA, ngsolve_plate.FASTEST_FAIR)
        return (time.process_time() - start) / len(OMEGA)

    return statistics.median(seconds() for _ in range(21))


def our_error(cracks, name, case):
    """Of the batch's own path, with the reference's crack for a sample."""
    study = studies.write("accuracy", cracks, AS_REFERENCE)
    once("lhs_sample", "draw", study, "-n", 1, "-o", "one.h5")
    with h5py.File("one.h5", "r+") as file:
        values = 1000 * np.ravel(list(case.values()))
        for column, value in zip(
            file["parameters"].values(), values[-len(file["parameters"]) :], strict=True
        ):
            column[...] = value
    once("sara_batch", "run", study, "one.h5", "-o", "solved.h5")
    with h5py.File("solved.h5") as file:
        parts = np.stack([part[0] for part in file["response"].values()], axis=-1)
    return missed(parts.view(complex) / 1000, name)


def against_the_peer():
    heading("One crack at one frequency, on one core", "NGSolve", "crackfit", "Ratio", "Start-up")
    for title, (cracks, large, name, case) in CASES.items():
        peer = peer_seconds(case)
        error = missed(
            ngsolve_plate.run(case, [0, 5, 15, 25, 40], ngsolve_plate.FASTEST_FAIR), name
        )
        each, start_up = added_cost(studies.write("study", cracks), large, max(large // 16, 2))
        each /= len(OMEGA)
        row(
            title,
            f"{1e3 * peer:.1f} ms at {error:.0e}",
            f"{1e6 * each:,.0f} µs at {our_error(cracks, name, case):.0e}",
            f"{peer / each:.3g}",
            f"{start_up:.1f} s",
        )
    peer, whole = (
        peer_seconds({"base": [(2.9, 1.1)]}) * 4096 * len(OMEGA),
        batch(studies.PLATE, 4096),
    )
    row(
        "4,096 base cracks at 8 frequencies, whole command",
        f"{peer:.0f} s",
        f"{whole.cpu:.1f} s",
        f"{peer / whole.cpu:.0f}",
        "",
    )


def other_studies():
    heading("Study", "CPU time per crack and frequency", "Start-up")
    for title, cracks, changes in (
        ("Base crack with E, loss factor and gain", studies.BASE, studies.UNCERTAIN),
        ("Interior crack with the same", studies.INTERIOR, studies.UNCERTAIN),
        ("Interior crack anywhere in the middle 7.6 m", studies.ANYWHERE, {}),
    ):
        each, start_up = added_cost(studies.write("study", cracks, changes), 2304, 256)
        row(title, f"{1e6 * each / len(OMEGA):.0f} µs", f"{start_up:.1f} s")
    many = {str(list(OMEGA)): str(np.linspace(5, 40, 40).round(3).tolist())}
    for title, cracks in (("base", studies.BASE), ("interior", studies.INTERIOR)):
        few, more = (batch(studies.write("study", cracks, c), 16).cpu for c in ({}, many))
        row(f"Set-up of each further frequency, {title} cracks", "", f"{(more - few) / 32:.2f} s")


def each_command():
    heading(f"Command, on {len(CORES)} cores", "Wall", "CPU", "Peak memory")

    def command(what, *words):
        timing = timed(*words, cores=len(CORES))
        figures = f"{timing.wall:.2f} s", f"{timing.cpu:.2f} s", f"{timing.megabytes:.0f} MB"
        row(f"`{words[0]} {words[1]}`, {what}", *figures)

    plate, study, record = studies.PLATE, EXAMPLE / "study.toml", EXAMPLE / "record.csv"
    command("the paper's plate", "fem_solve", "run", plate)
    command(
        "80 frequencies",
        "fem_solve",
        "run",
        plate,
        f"--set=response.omega={(np.arange(1, 81) / 2).tolist()}",
    )
    command("400 points to 40 rad/s", "fem_solve", "sweep", plate)
    command("4,000 points to 80 rad/s", "fem_solve", "sweep", plate, "--to", 80, "--points", 4000)
    command("to 40 rad/s", "fem_solve", "plot", plate, "-o", "plate.png")
    command(
        "to 80 rad/s",
        "fem_solve",
        "plot",
        plate,
        "--set=response.omega=[20, 80]",
        "-o",
        "plate.png",
    )
    command("the example", "sara_batch", "plan", study)
    larger = {str(list(OMEGA)): str(list(range(2, 42))), "sensors = 49": "sensors = 97"}
    command(
        "ten times its points",
        "sara_batch",
        "plan",
        studies.write("large", studies.BASE, studies.UNCERTAIN | larger),
    )
    for count in (20_000, 2048):
        once("lhs_sample", "draw", plate, "-n", count, "-o", "samples.h5")
        command(f"{count:,} base cracks", "sara_batch", "run", plate, "samples.h5", "-o", "b.h5")
        command(f"{count:,} runs", "dlnnet", "train", "b.h5", "-o", "net.h5")
    for count in (1, 20):
        what, files = f"the example, {count} record{'s' * (count > 1)}", [record] * count
        command(what, "sara_batch", "calibrate", study, *files, "-o", "out")
        command(what, "dlnnet", "identify", "out/net.h5", *files, "-o", "i.h5")
        command(what, "dlnnet", "report", "out/identified.h5", "out/check.h5", "-o", "report.html")
    Path("long.csv").write_text(once("fem_solve", "sweep", plate, "--points", 1000).output)
    for what, file in (("784 rows", record), ("98,000 rows", "long.csv")):
        command(what, "dlnnet", "record", file)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        against_the_peer()
        other_studies()
        each_command()

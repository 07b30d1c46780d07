"""The command line of fem_solve."""

from pathlib import Path

import click

from crackfit import cli
from crackfit.errors import InputError
from crackfit.units import LENGTH, parse_quantity, rounded

set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="PATH=VALUE",
    help='Replace a key of the study, as in E="30 GPa" or specimen.notch="30 mm".',
)


def _parse_length(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> float | None:
    try:
        return None if text is None else parse_quantity(text, LENGTH)
    except InputError as error:
        raise InputError(f"--at: {error}") from error


@cli.program
def main() -> None:
    """Simulate a specimen."""


@main.command()
@click.argument("study", type=cli.PATH)
@set_option
@click.option(
    "--vtk", metavar="DIR", type=cli.PATH, help="Also write each step's fields, for ParaView."
)
@cli.json_option
def run(study: Path, settings: tuple[str, ...], vtk: Path | None, as_json: bool) -> None:
    """Run one analysis of STUDY at the means of its distributions, and print the curve as CSV."""
    from crackfit.study.reading import read_study

    source = read_study(study, settings)

    from fem_solve.single import run_at_means

    curve = run_at_means(source, vtk, [study, *source.named_files])
    for note in curve.notes:
        cli.note(note)
    cli.print_curve(curve.columns, curve.doubts, as_json, **curve.findings.document)


@main.command()
@click.argument("study", type=cli.PATH)
@cli.output_option("Figure (.png, .pdf or .svg)")
@set_option
@click.option(
    "--at",
    metavar="LENGTH",
    callback=_parse_length,
    help='Where on the curve to draw the second pattern, as in "9 mm".  [default: its end]',
)
@cli.json_option
def plot(
    study: Path, output: Path, settings: tuple[str, ...], at: float | None, as_json: bool
) -> None:
    """Draw one analysis of STUDY: the curve, the mesh, and the cracks and crushing."""
    from crackfit.study.reading import read_study

    source = read_study(study, settings)

    from fem_solve import plot

    curve = plot.plot(source, output, at, [study, *source.named_files])
    for note in curve.notes:
        cli.note(note)
    peak = float(curve.columns["force"].max())
    document = {"figure": str(output), "peak_N": peak, **curve.findings.document}
    cli.finish(f"{output}: peak {rounded(peak / 1000)} kN", document, curve.doubts, as_json)

"""The command line of fem_solve."""

from pathlib import Path

import click

from crackfit import cli


@cli.program
def main() -> None:
    """Simulate a specimen."""


@main.command()
@click.argument("study", type=cli.PATH)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="PATH=VALUE",
    help='Replace a key of the study, as in E="30 GPa" or specimen.notch="30 mm".',
)
@cli.json_option
def run(study: Path, settings: tuple[str, ...], as_json: bool) -> None:
    """Run one analysis of STUDY at the means of its distributions, and print the curve as CSV."""
    from crackfit.study.reading import read_study

    source = read_study(study, settings)

    from fem_solve.single import run_at_means

    curve, doubts = run_at_means(source)
    if not doubts and not curve["force"].any():
        cli.note("the beam breaks under its own weight, so it carries no force")
    cli.print_curve(curve, doubts, as_json)

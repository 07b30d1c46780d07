"""The command line of dlnnet."""

from pathlib import Path

import click

from crackfit import cli


@cli.program
def main() -> None:
    """Learn from a bundle of runs, and identify parameters from records."""


@main.command()
@click.argument("bundle", type=cli.PATH)
@cli.seed_option
@cli.output_option("Net file")
@cli.json_option
def train(bundle: Path, seed: int, output: Path, as_json: bool) -> None:
    """Train an inverse network and a forward surrogate on BUNDLE."""
    from dataclasses import replace

    from crackfit.files.bundle import read_bundle
    from crackfit.output import replacing
    from dlnnet import training
    from dlnnet.net_file import write_net
    from dlnnet.summary import describe_training

    header, runs, count = read_bundle(bundle, training.MAX_RUNS)
    if count > training.MAX_RUNS:
        cli.note(f"{bundle}: the first {training.MAX_RUNS} of its {count} runs are used")
    with replacing(output, [bundle]) as temporary:
        net, scores = training.train(runs, seed, str(bundle))
        write_net(temporary, replace(header, seed=seed), net)
    cli.finish(f"{output}: {describe_training(scores)}", scores, header.doubts, as_json)


@main.command()
@click.argument("net", type=cli.PATH)
@click.argument("records", metavar="RECORD...", nargs=-1, required=True, type=cli.PATH)
@cli.x_column_option
@cli.force_column_option
@cli.draws_option
@cli.seed_option
@cli.output_option("Samples file of the estimates")
@cli.json_option
def identify(
    net: Path,
    records: tuple[Path, ...],
    x_column: str | None,
    force_column: str | None,
    draws: int,
    seed: int,
    output: Path,
    as_json: bool,
) -> None:
    """Identify the parameters behind each RECORD with a trained NET."""
    from dataclasses import replace

    from crackfit.output import replacing
    from crackfit.records import ColumnChoice, read_record
    from dlnnet.net_file import read_net
    from dlnnet.series import identify_series
    from dlnnet.series_file import write_series
    from dlnnet.summary import finish_series

    header, trained = read_net(net)
    choice = ColumnChoice(x_column, force_column)
    curves = [read_record(path, trained.bundle.abscissa.name, choice) for path in records]
    with replacing(output, [net, *records]) as temporary:
        series = identify_series(header.source.study, trained, curves, draws, seed)
        header = replace(header, seed=seed).doubting(series.doubts())
        write_series(temporary, header, series)
    finish_series(series, None, header.doubts, as_json)


@main.command()
@click.argument("identified", type=cli.PATH)
@click.argument("check", type=cli.PATH)
@cli.output_option("HTML page")
@click.option("--figure", type=cli.PATH, help="Also save the first plot, as .png, .pdf or .svg.")
@cli.json_option
def report(identified: Path, check: Path, output: Path, figure: Path | None, as_json: bool) -> None:
    """Write the report of IDENTIFIED, verified by the solver's runs of it in CHECK."""
    from crackfit.output import replacing
    from dlnnet.series_file import read_series
    from dlnnet.summary import finish_series
    from dlnnet.verification import read_check, verify

    if figure and figure.resolve() == output.resolve():
        raise click.UsageError("--figure and -o must name different files")
    header, series = read_series(identified)
    check_header, runs = read_check(check, series, identified)

    from crackfit.figures import format_of
    from dlnnet.report.figures import save_figure
    from dlnnet.report.page import write_report

    verification = verify(series, runs)
    header = header.doubting([*check_header.doubts, *verification.doubts])
    with replacing(output, [identified, check]) as temporary:
        write_report(temporary, header, series, runs, verification)
        if figure:
            with replacing(figure, [identified, check]) as image:
                save_figure(image, format_of(figure), series, runs)
    finish_series(series, verification, header.doubts, as_json, report=str(output))


@main.command()
@click.argument("file", type=cli.PATH)
@cli.x_column_option
@cli.force_column_option
@cli.json_option
def record(file: Path, x_column: str | None, force_column: str | None, as_json: bool) -> None:
    """Print the curve in FILE as it is understood, as CSV in mm and N."""
    from crackfit.records import ColumnChoice, read_record

    curve = read_record(file, None, ColumnChoice(x_column, force_column))
    for note in curve.notes:
        cli.note(note)
    cli.print_curve({**curve.gauges, "force": curve.force}, [], as_json)

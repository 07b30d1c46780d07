"""What the commands print."""

from collections.abc import Sequence
from typing import Any

from crackfit import cli
from crackfit.units import rounded
from dlnnet.series import Series
from dlnnet.verification import Verification


def describe_training(scores: dict[str, Any]) -> str:
    whole = "peak" if "noise_percent_of_peak" in scores else "response"
    errors = {
        name: {
            "clean": f"{entry['error_percent']:.2f}%",
            "with noise": f"{entry['error_percent_with_noise']:.2f}%",
        }
        for name, entry in scores["parameters"].items()
    }
    return (
        f"trained on {scores['trained_runs']} runs\n"
        f"RMS error of the inverse network on {scores['held_out_runs']} held-out runs "
        f"(noise: {scores[f'noise_percent_of_{whole}']:g}% of the {whole})\n{cli.table(errors)}\n"
        f"RMS error of the surrogate: {scores[f'surrogate_error_percent_of_{whole}']:.2g}% "
        f"of the {whole}"
    )


def finish_series(
    series: Series,
    verification: Verification | None,
    doubts: Sequence[str],
    as_json: bool,
    **further: object,
) -> None:
    """Print an identification, with the solver's fits if it has been verified."""
    for note in [*series.notes(), *(verification.notes if verification else [])]:
        cli.note(note)
    results = series.results(verification.fits if verification else series.surrogate_fits)
    blocks = [_describe(result, "solver" if verification else "surrogate") for result in results]
    blocks.append(f"The intervals take {series.study.material.softening} softening as given.")
    summary = "\n\n".join(blocks) + "".join(f"\n{key}: {value}" for key, value in further.items())
    cli.finish(summary, {"specimens": results, **further}, doubts, as_json)


def parameter_table(result: dict[str, Any]) -> str:
    rows = {
        name: {
            "value": rounded(entry["value"], entry["interval"]),
            "unit": entry["unit"],
            "95% interval": " to ".join(
                rounded(end, entry["interval"]) for end in entry["interval"]
            ),
            "verdict": entry["verdict"],
        }
        for name, entry in result["parameters"].items()
    }
    return cli.table(rows)


def _describe(result: dict[str, Any], fitted_by: str) -> str:
    fit = result["fit"]
    return (
        f"{result['file']}\n{parameter_table(result)}\n  fit by the {fitted_by}: "
        f"{fit['rms_percent_of_peak']:.2f}% of the peak (RMS), "
        f"{fit['peak_error_percent']:+.1f}% at the peak"
    )

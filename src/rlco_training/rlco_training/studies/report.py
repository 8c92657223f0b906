"""A study's runs, pooled over seeds, as tables and a page."""

from collections.abc import Mapping, Sequence

import numpy as np

from rlco_sim.report import Chart, Section, Series, render
from rlco_training.config import Config
from rlco_training.evaluation.events import EVENTS
from rlco_training.evaluation.presentation import event_section, score_table
from rlco_training.evaluation.results import Metric, Result
from rlco_training.evaluation.runner import Results
from rlco_training.evaluation.statistics import mean_of
from rlco_training.studies.latents import LatentMap
from rlco_training.studies.runs import CURVES, MEASURED_EVENTS, Measured, finite_mean

_CURVE_POINTS = 60
Arms = Mapping[str, Sequence[Measured]]


def pooled(arms: Arms) -> Results:
    """Means with intervals over seeds, by part and arm. Traces are the first seed's."""

    def pool(results: list[Result]) -> Result:
        scores = {metric: mean_of([result.scores[metric].value for result in results]) for metric in results[0].scores}
        return Result(scores, results[0].curves)

    parts = ("training", *MEASURED_EVENTS)
    return {part: {arm: pool([run.results[part] for run in runs]) for arm, runs in arms.items()} for part in parts}


def scale(config: Config, seeds: int) -> str:
    samples = config.iterations * config.envs * config.ppo.steps
    return f"{seeds} seeds of {config.iterations} iterations with {config.envs} robots ({samples / 1e6:.1f} M samples)"


def page(study: str, subtitle: str, arms: Arms, latents: LatentMap | None) -> str:
    results = pooled(arms)
    about = "The table averages the last tenth of training, with a 95 % interval over seeds. Bands span the seeds."
    charts = [_learning_curve(metric, figure, arms) for metric, figure in CURVES.items()]
    sections = [Section("Learning", [about, score_table(results["training"]), *charts])]
    sections += [event_section(EVENTS[event], results[event]) for event in MEASURED_EVENTS]
    return render(f"Study: {study}", subtitle, sections + ([_latent_section(latents)] if latents else []))


def _learning_curve(metric: Metric, figure: str, arms: Arms) -> Chart:
    series = []
    for arm, runs in arms.items():
        length = len(runs[0].curves[metric])
        spans = np.array_split(np.arange(length), min(length, _CURVE_POINTS))
        seeds = np.array([[finite_mean(run.curves[metric][span]) for span in spans] for run in runs])
        series.append(Series(arm, [span[-1] + 1 for span in spans], seeds.mean(0), band=(seeds.min(0), seeds.max(0))))
    return Chart(f"{metric.label} ({figure})" if figure else metric.label, "iteration", metric.unit, series)


def _latent_section(latents: LatentMap) -> Section:
    about = (
        f"t-SNE of RLCO's {latents.size}-value latent, first seed. The five nearest latents of other robots name the "
        f"ground {latents.accuracy:.0%} of the time; chance is {1 / len(latents.points):.0%}."
    )
    series = [Series(label, points[:, 0], points[:, 1], style="points") for label, points in latents.points.items()]
    return Section("The latent by terrain", [about, Chart("Figure 4", "", "", series, wide=True)])

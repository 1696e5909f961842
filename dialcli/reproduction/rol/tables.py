"""The report's tables, as Markdown."""

from collections.abc import Iterator, Sequence

import numpy as np

from dialcli.metrics.intervals import clustered_mean
from dialcli.reproduction.markdown import MISSING, interval, number, table
from dialcli.reproduction.rol.judged import Judged
from dialcli.reproduction.rol.paper import RIVALS, Published
from dialcli.reproduction.rol.plan import UNCALIBRATED
from dialcli.reproduction.rol.scores import Scores, mean_error
from dialcli.reproduction.rol.study import RolStudy

GENERATED = "top_selection", "rouge_2", "rouge_l"
"""The metrics of pools that a language model filled."""
_PREDICTORS = {"aline_s": "ALine-S", "aline_d": "ALine-D", "in_domain": "no change"}


def corpus(study: RolStudy, paper: Published) -> str:
    """Return the table of each domain's dialogues, turns and words, beside the paper's figures."""
    sizes = [
        (each.domain, each.case, np.array([len(turn.text.split()) for turn in each.turns]))
        for each in study.loader.workspace.corpora.read(study.corpus, study.corpus.entries)
    ]

    def row(name: str, own: Sequence[tuple[str, str, np.ndarray]]) -> Iterator[str]:
        _, cases, words = zip(*own, strict=True)
        turns, theirs = np.array(list(map(len, words))), paper.domains.get(name)
        yield from (name, f"{len(own):,}", f"{theirs[-1]:,.0f}" if theirs else MISSING)
        clusters, totals = np.unique(cases, return_inverse=True)[1], np.array([each.sum() for each in words])
        columns = (turns, clusters), (np.concatenate(words), clusters.repeat(turns)), (totals, clusters)
        for place, (values, its) in enumerate(columns):
            yield f"{interval(clustered_mean(values, its, (0, np.inf)), '.1f')}; {values.max()}"
            yield f"{theirs[2 * place]:.1f}; {theirs[2 * place + 1]:.0f}" if theirs else MISSING

    rows = [row(domain, [each for each in sizes if each[0] == domain]) for domain in study.corpus.domains]
    names = "dialogues", "turns a dialogue", "words a turn", "words a dialogue"
    return table(["domain", *_beside_paper(names)], map(list, [*rows, row("overall", sizes)]))


def generated_pools(scores: Scores, paper: Published) -> str:
    """Return the table of each row's top selection and ROUGE on generated pools, beside the paper's figures."""

    def cells(row: str) -> Iterator[str]:
        for metric in GENERATED:
            yield interval(scores.of(row, metric).estimate)
            yield number(paper.results.get(row, {}).get(metric), ".2f")

    rows = scores.study.cells if GENERATED[0] in scores.metrics else ("rol", *RIVALS)
    return table(["", *_beside_paper(_quoted(GENERATED))], ([f"`{row}`", *cells(row)] for row in rows))


def judgements(study: RolStudy, judged: Judged, paper: Published) -> str:
    """Return the table of the wins, ties and losses of `rol` before the judge, beside the paper's ratios."""
    rubrics, ours = study.task.judging.pairwise, {(each.against, each.rubric): each for each in judged.tallies}

    def cells(rival: str) -> Iterator[str]:
        for rubric in rubrics:
            tally = ours.get((rival, rubric))
            yield f"{tally.wins} / {tally.ties} / {tally.losses}" if tally else MISSING
            yield number(paper.results.get(rival, {}).get(rubric), ".2f")

    return table(["`rol` against", *_beside_paper(rubrics)], ([f"`{rival}`", *cells(rival)] for rival in RIVALS))


def real_pools(scores: Scores) -> str:
    """Return the table of each row's metrics on pools of real turns, with its hit rate in domain and spread by seed."""
    metrics = [metric for metric in scores.metrics if metric not in GENERATED]

    def cells(row: str) -> Iterator[str]:
        yield from (interval(scores.of(row, metric).estimate) for metric in metrics)
        yield interval(scores.of(row, "hit_at_1", in_domain=True).estimate)
        yield number(scores.of(row, "hit_at_1").seed_deviation)

    headers = ["", *_quoted(metrics), "`hit_at_1` in domain", "`hit_at_1`: deviation over seeds"]
    return table(headers, ([f"`{row}`", *cells(row)] for row in scores.study.cells))


def leads(scores: Scores, rivals: Sequence[str]) -> str:
    """Return the table of the paired leads of `rol` over these rivals, in every metric."""
    found = {metric: scores.leads("rol", rivals, metric) for metric in scores.metrics}
    rows = ([f"`{rival}`", *(interval(each[rival], "+.4f") for each in found.values())] for rival in rivals)
    return table(["`rol` less", *_quoted(list(found))], rows)


def by_domain(scores: Scores) -> str:
    """Return the table of each row's out-of-domain hit rate, by training domain."""
    domains = scores.study.plan.domains
    rows = (
        [f"`{row}`", *(interval(scores.of(row, "hit_at_1", domains=[domain]).estimate) for domain in domains)]
        for row in scores.study.cells
    )
    return table(["trained on", *domains], rows)


def lines(study: RolStudy) -> str:
    """Return the table of the agreement line that was fitted for each training domain and seed."""
    rows = [
        [domain, seed, *([*map(number, (line.k, line.b, line.r2)), line.pairs] if line else [MISSING] * 4)]
        for domain, cells in study.cells[UNCALIBRATED].items()
        for seed, line in enumerate(cell.line for cell in cells)
    ]
    return table(["trained on", "seed", "k", "b", "R²", "pairs"], rows)


def forecasts(scores: Scores, target: str) -> str:
    """Return the table of the true and predicted hit rates on a target, with each predictor's mean absolute error."""
    found = scores.forecasts(UNCALIBRATED, target)
    rows = [
        [domain, seed, interval(each.true), *(number(each.predicted[by]) for by in _PREDICTORS), number(each.r2)]
        for domain, seed, each in found
    ]
    errors = ["mean absolute error", "", "", *(number(mean_error(found, by)) for by in _PREDICTORS), ""]
    return table(["trained on", "seed", "true", *_PREDICTORS.values(), "R²"], [*rows, errors])


def grid(study: RolStudy) -> str:
    """Return the table of the validation hit rates by learning rate, with each method's choice in bold."""
    rates = sorted(study.plan.rates)

    def cell(name: str, rate: float) -> str:
        found = number(study.grid[name][rate])
        return f"**{found}**" if rate == study.rate(name) else found

    rows = ([f"`{name}`", *(cell(name, rate) for rate in rates)] for name in study.grid)
    return table(["multiple of the learning rate", *(f"{rate:.2g}" for rate in rates)], rows)


def _quoted(names: Sequence[str]) -> list[str]:
    return [f"`{name}`" for name in names]


def _beside_paper(names: Sequence[str]) -> list[str]:
    return [header for name in names for header in (name, "paper")]

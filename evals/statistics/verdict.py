"""What an analysis shows, in plain sentences that claim no more than its tests do."""

from .analysis import Analysis, Pair
from .paired import ALPHA, fewest_tasks
from .wording import Show, confidence, counted, number, p_value, percent, series, span


def verdict(
    analysis: Analysis, measure: str = "mean", show: Show | None = None, kind: str = "condition"
) -> str:
    """Say which group is ahead, if any is.

    `measure` is the noun for the table's values, as "success rate", and `kind` that for its groups.
    """
    show = show or (percent if analysis.table.rates else number)
    if not analysis.groups:
        return f"There is no {measure} to report yet."
    leader = analysis.group(analysis.winner or "") or analysis.groups[0]
    if len(analysis.groups) == 1:
        within = f" (95% interval {span(leader.interval, show)})" if leader.interval else ""
        return (
            f"The {measure} of {leader.name} is {show(leader.mean)} over "
            f"{counted(leader.tasks, 'task')}{within}, with nothing to compare it with."
        )
    if not analysis.pairs:
        return f"No two {kind}s share a task, so they cannot be compared. Run them on one suite."
    if not any(pair.significant for pair in analysis.pairs):
        return _no_evidence(analysis, measure, kind, show)

    end = "lowest" if analysis.lowest_first else "highest"
    lead = f"{leader.name} has the {end} {measure}, {show(leader.mean)}"
    beaten = analysis.behind(leader.name)
    if analysis.winner:
        own = [p.led_by(leader.name) for p in analysis.pairs if leader.name in (p.first, p.second)]
        p = p_value(max(pair.p_holm for pair in own))
        grounds = evidence(own[0], show) if len(own) == 1 else f"p = {p} at most"
        ahead = f"is clearly ahead of {series(beaten)}"
        if leader is not analysis.groups[0]:
            return f"{leader.name} {ahead} on the tasks that they share ({grounds})."
        return f"{lead}, and {ahead} ({grounds})."
    # With tasks of its own, the best mean can be behind another on those that both have.
    above = [group.name for group in analysis.groups if leader.name in analysis.behind(group.name)]
    level = [group.name for group in analysis.groups[1:] if group.name not in beaten]
    but = (
        f"is behind {series(above)} on the tasks that they share"
        if above
        else f"cannot be told from {series(level, 'or')}"
    )
    opening = f"There is no single winner: {lead}, but {but}."
    first = next(group.name for group in analysis.groups if analysis.behind(group.name))
    subject = "It" if first == leader.name else first
    return f"{opening} {subject} is clearly ahead of {series(analysis.behind(first))}."


def evidence(pair: Pair, show: Show) -> str:
    """Return a pair's difference, with the interval and the p that are about it."""
    within = f"{confidence(pair.level)} {span(pair.interval, show)}, " if pair.interval else ""
    return f"difference {show(pair.difference)}, {within}p = {p_value(pair.p_holm)}"


def _no_evidence(analysis: Analysis, measure: str, kind: str, show: Show) -> str:
    names = [group.name for group in analysis.groups]
    tasks, needed = max(pair.tasks for pair in analysis.pairs), fewest_tasks(len(analysis.pairs))
    between = series(names) if len(names) == 2 else f"any two of the {len(names)} {kind}s"
    sentence = (
        f"There is no evidence of a difference in {measure} between {between} over "
        f"{counted(tasks, 'task')}."
    )
    if tasks < needed:
        return f"{sentence} It would take at least {needed} tasks to show one."
    if len(names) == 2:
        return f"{sentence.removesuffix('.')} ({evidence(analysis.pairs[0], show)})."
    if analysis.friedman and analysis.friedman.p < ALPHA:
        return (
            f"{sentence} Friedman's test does suggest that they are not all alike "
            f"(p = {p_value(analysis.friedman.p)}), and more tasks might show where."
        )
    return sentence

"""Which boundaries agree, and which of them each rule keeps."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

Proposals = Sequence[Sequence[int]]
"""Each member's boundaries, in order."""


def aligned(proposals: Proposals, tolerance: int) -> dict[int, int]:
    """For each proposed place, the place that stands for all those that agree with it.

    As in the metrics' matching, a member's boundary agrees with at most one of each other member.

    >>> aligned([[10, 12], [12, 30], [32]], tolerance=3)
    {10: 10, 12: 12, 30: 30, 32: 30}
    """
    voters = defaultdict(set)
    for member, places in enumerate(proposals):
        for place in places:
            voters[place].add(member)
    groups: list[list[int]] = []
    for place in sorted(voters):
        near = groups and place - groups[-1][0] <= tolerance
        if near and all(voters[place].isdisjoint(voters[other]) for other in groups[-1]):
            groups[-1].append(place)
        else:
            groups.append([place])
    return {
        place: max(group, key=lambda each: len(voters[each])) for group in groups for place in group
    }


def heaviest_path(proposals: Proposals, length: int) -> list[int]:
    """The boundaries of the chain of proposed segments that has the most votes in all.

    Among equal chains, each segment from the last one back is as long as it can be.

    >>> heaviest_path([[5, 9], [5], [7]], length=12)
    [5, 9]
    """
    votes = Counter(span for places in proposals for span in pairwise([0, *places, length]))
    weight, previous = {0: 0}, {}
    for (start, end), count in sorted(votes.items()):
        if weight[start] + count > weight.get(end, 0):
            weight[end], previous[end] = weight[start] + count, start
    path = [length]
    while path[-1]:
        path.append(previous[path[-1]])
    return path[-2:0:-1]

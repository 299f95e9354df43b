"""What the translators of trees share."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tabserve.exporting.flow import Flow
from tabserve.exporting.messages import Message, doubles
from tabserve.exporting.models.model import Model

UNKNOWN_CODE = -2


@dataclass
class Tree:
    """Each array has an entry for each node. Node 0 is the root, and children follow parents."""

    # Negative in a leaf.
    left: NDArray[Any]
    right: NDArray[Any]
    features: NDArray[Any]
    # A double goes left if it is at most this.
    thresholds: NDArray[np.float64]
    missing_goes_left: NDArray[np.bool_]
    # One for each node, or a row of them.
    values: NDArray[Any]
    # For each split on a category, the codes that go left.
    sets: dict[int, list[int]] = field(default_factory=dict)
    score: int = 0

    def swap_children(self, nodes: Any) -> None:
        """Gaps keep their child."""
        self.left[nodes], self.right[nodes] = self.right[nodes], self.left[nodes]
        self.missing_goes_left[nodes] ^= True

    def message(self) -> Message:
        is_reached = np.zeros(len(self.left), bool)
        level = np.array([0])
        while len(level):
            is_reached[level] = True
            level = level[self.left[level] >= 0]
            level = np.append(self.left[level], self.right[level])
        splits = np.flatnonzero(is_reached & (self.left >= 0))
        leaves = np.flatnonzero(is_reached & (self.left < 0))
        places = np.zeros(len(self.left), int)
        # Equal leaves are stored once, which keeps a forest's shares in the cache.
        values, shared = np.unique(self.values[leaves], axis=0, return_inverse=True)
        places[splits], places[leaves] = np.arange(len(splits)), ~shared.ravel()
        sets = [codes for node, codes in sorted(self.sets.items()) if is_reached[node]]
        return {
            "features": self.features[splits].tolist(),
            "thresholds": doubles(self.thresholds[splits]),
            "missing_goes_left": self.missing_goes_left[splits].tolist(),
            "left_children": places[self.left[splits]].tolist(),
            "right_children": places[self.right[splits]].tolist(),
            "set_sizes": list(map(len, sets)),
            "set_members": [code for codes in sets for code in codes],
            "leaf_values": doubles(values),
            "score": self.score,
        }


def ensemble(flow: Flow, trees: list[Tree], base_scores: ArrayLike, **settings: bool) -> Message:
    listed = [tree.message() for tree in trees]
    return flow.step("tree_ensemble", base_scores=doubles(base_scores), trees=listed, **settings)


def keep_second_score(model: Model) -> None:
    """Leaves trees that sum the shares of both of two classes with only the second's."""
    fitted = model.step.get("tree_ensemble")
    if fitted and len(fitted["base_scores"]) == 2:
        fitted["base_scores"] = fitted["base_scores"][1:]
        for tree in fitted["trees"]:
            tree["leaf_values"] = tree["leaf_values"][1::2]


def restore_first_score(model: Model) -> None:
    """Undoes keep_second_score, for leaves whose shares are never rounded."""
    fitted = model.step["tree_ensemble"]
    if len(fitted["base_scores"]) == 1:
        fitted["base_scores"] *= 2
        for tree in fitted["trees"]:
            tree["leaf_values"] = [x for share in tree["leaf_values"] for x in (1 - share, share)]


def float32_at_most(limits: ArrayLike) -> NDArray[np.float64]:
    """For each limit, the largest double that is at most the limit once rounded to float32."""
    exact = np.asarray(limits, np.float64)
    with np.errstate(over="ignore"):
        below = exact.astype(np.float32)
        below = np.where(below > exact, np.nextafter(below, np.float32(-np.inf)), below)
        halfway = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
        rounds_down = halfway.astype(np.float32) == below
    return np.where(rounds_down, halfway, np.nextafter(halfway, -np.inf))


def float32_below(limits: ArrayLike) -> NDArray[np.float64]:
    """For each float32 limit, the largest double that is below it once rounded to float32."""
    return float32_at_most(np.nextafter(np.asarray(limits, np.float32), np.float32(-np.inf)))


def bits_set(words: ArrayLike) -> list[int]:
    """The members of a set that is held in 32-bit words."""
    bits = np.unpackbits(np.asarray(words, "<u4").view(np.uint8), bitorder="little")
    return list(np.flatnonzero(bits).tolist())


def treat_as_missing(
    flow: Flow, trees: list[Tree], features: NDArray[np.bool_], low: float, high: float
) -> None:
    """In the features marked true, sends values from `low` to `high` the way that gaps go."""
    positions = flow.field_positions()
    flow.mark_missing(np.unique(positions[features]).tolist(), low, high)
    # An indicator cannot hold a gap, so its splits are rewritten.
    is_indicator = np.array([one.indicators is not None for one in flow.fields])[positions]
    is_rewritten = features & is_indicator
    for tree in trees:
        nodes = np.flatnonzero(tree.left >= 0)
        nodes = nodes[is_rewritten[tree.features[nodes]]]
        zero_left, one_left = (
            tree.missing_goes_left[nodes] if low <= x <= high else x <= tree.thresholds[nodes]
            for x in (0, 1)
        )
        tree.thresholds[nodes] = np.where(zero_left != one_left, 0.5, np.where(zero_left, 1, -1))
        tree.swap_children(nodes[one_left & ~zero_left])


def index_sets(trees: list[Tree], known: dict[int, set[int]]) -> dict[int, list[Any]]:
    """Returns a list of each feature's values, and has its sets hold positions in that list."""
    sets = [
        (feature, members)
        for tree in trees
        for node, members in tree.sets.items()
        if (feature := int(tree.features[node])) in known
    ]
    for feature, members in sets:
        known[feature].update(members)
    places = {
        feature: {value: place for place, value in enumerate(sorted(values))}
        for feature, values in known.items()
    }
    for feature, members in sets:
        members[:] = [places[feature][member] for member in members]
    return {feature: list(values) for feature, values in places.items()}

"""The reference answers. `boostlab release` copies each into the answer cell of the same id."""

import numpy as np


def assign(x: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Which of the centres, shape (K, D), is nearest to each point of x, shape (N, D).

    Returns shape (N,): the number of a row of centres, by Euclidean distance.
    Of centres that are equally near, any one is right.
    """
    ### BEGIN SOLUTION
    distances = np.linalg.norm(x[:, None, :] - centres[None, :, :], axis=2)
    return distances.argmin(axis=1)
    ### END SOLUTION


def move_centres(x: np.ndarray, cluster: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Move each centre to the mean of its points. Point i belongs to centre cluster[i].

    Returns shape (K, D). A centre that has no point stays where it is.
    """
    ### BEGIN SOLUTION
    moved = np.array(centres, dtype=float)
    for number in np.unique(cluster):
        moved[int(number)] = x[np.ravel(cluster) == number].mean(axis=0)
    return moved
    ### END SOLUTION


class KMeans:
    """Clusters around centres that begin at `start`, shape (K, D)."""

    def __init__(self, start: np.ndarray, rounds: int = 20) -> None:
        self.centres = np.array(start, dtype=float)
        self.rounds = rounds

    def fit(self, x: np.ndarray) -> "KMeans":
        """Assign the points and move self.centres, self.rounds times over. Returns self."""
        ### BEGIN SOLUTION
        for _ in range(self.rounds):
            self.centres = move_centres(x, assign(x, self.centres), self.centres)
        return self
        ### END SOLUTION

    def predict(self, x: np.ndarray) -> np.ndarray:
        """The number of the nearest centre for each point of x. The centres do not move."""
        ### BEGIN SOLUTION
        return assign(x, self.centres)
        ### END SOLUTION

import numpy as np
import pytest

from wsd_core.methods.kmeans import Buckshot, KMeans, buckshot_centres
from wsd_core.methods.points import directions


@pytest.mark.parametrize("kind", [KMeans, Buckshot])
def test_each_row_ends_nearest_to_its_own_mean(kind):
    vectors = directions(np.random.default_rng(0).normal(size=(80, 5)))
    labels = kind(4).fit_predict(vectors)
    means = np.array([vectors[labels == at].mean(axis=0) for at in range(4)])
    assert np.linalg.norm(vectors[:, None] - means, axis=2).argmin(axis=1).tolist() == labels.tolist()


def test_buckshot_starts_with_a_centre_in_each_group():
    vectors = directions(np.eye(3)[np.arange(300) % 3] + np.random.default_rng(0).normal(0, 0.1, (300, 3)))
    centres = buckshot_centres(vectors, 3, np.random.RandomState(0))
    assert centres[centres.argmax(axis=1).argsort()] == pytest.approx(np.eye(3), abs=0.15)


def test_buckshot_fills_the_clusters_that_a_sample_of_duplicates_leaves_empty():
    vectors = np.eye(5)[[0] * 500 + [1, 2, 3, 4]]
    labels = Buckshot(3, restarts=1).fit_predict(vectors)
    assert set(labels) == {0, 1, 2}
    assert not labels[:500].any()

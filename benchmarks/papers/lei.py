"""Lei, Liao and Li's tables 1 to 4."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.linalg import eigh

from benchmarks.harness import print_table
from benchmarks.papers.common import cell, load, principal_axes, split
from vidrec.recognition.chain import Classifier, Space
from vidrec.recognition.kernel import learn_weights
from vidrec.recognition.scda import learn_scda
from vidrec.recognition.vectors import class_means, unit
from vidrec.records import Floats, Integers

RIDGE = 0.04
MAX_AXES = 500
GROUP = 5
SETS = {"PIE": "pie_32x32", "Extended Yale B": "yaleb_32x32"}
METHODS = ("PCA+Cos", "PCA+L2", "LDA+Cos", "LDA+L2", "Norm+LDA+Cos", "SCDA+Cos")
PUBLISHED_METHODS = {
    "PIE": {
        5: (27.80, 21.87, 50.31, 47.23, 54.48, 56.83),
        10: (40.65, 32.34, 83.58, 77.09, 85.37, 86.48),
        20: (56.54, 47.16, 92.95, 89.42, 93.36, 93.86),
        30: (66.69, 57.30, 95.36, 93.41, 95.56, 95.98),
    },
    "Extended Yale B": {
        5: (30.00, 25.80, 59.17, 57.19, 62.91, 61.93),
        10: (42.16, 35.91, 83.82, 79.99, 84.41, 85.22),
        20: (53.36, 45.58, 91.89, 88.75, 92.81, 93.17),
        30: (58.98, 51.57, 94.58, 91.81, 95.53, 96.00),
    },
}
RULES = ("Single", "Sum", "Max", "Mean", "Weighted", "Weighted after projecting")
PUBLISHED_RULES = {
    "PIE": {
        2: (40.85, 45.43, 51.65, 45.55, 49.64, None),
        4: (64.05, 73.42, 75.95, 73.01, 76.64, None),
        6: (73.14, 83.10, 84.22, 82.34, 85.17, None),
        8: (75.60, 85.59, 86.24, 85.02, 87.21, None),
    },
    "Extended Yale B": {
        2: (43.71, 47.09, 58.74, 48.32, 58.10, None),
        4: (69.27, 78.66, 84.52, 78.80, 85.39, None),
        6: (79.16, 91.28, 92.84, 91.11, 94.05, None),
        8: (83.55, 93.96, 94.52, 93.43, 95.48, None),
    },
}


def scda(centred: Floats, labels: Integers) -> Floats:
    """Down to one dimension fewer than there are people, halving the distance at each step."""
    axes = principal_axes(unit(centred), centred.shape[1])
    last, dims = int(labels.max()), [axes.shape[1]]
    while dims[-1] > last:
        dims.append(max(dims[-1] // 2, last))
    return axes @ learn_scda(centred @ axes, labels, dims[1:] or dims, RIDGE)


def lda(centred: Floats, labels: Integers) -> Floats:
    """Fisherfaces: principal axes first, until the scatter within classes has full rank."""
    people = int(labels.max()) + 1
    axes = principal_axes(centred, min((len(centred) - people) * 3 // 4, MAX_AXES))
    reduced = (centred @ axes).astype(np.float64)
    within = reduced - class_means(reduced, labels)[0][labels]
    return axes @ eigh(reduced.T @ reduced, within.T @ within)[1][:, :-people:-1].astype(np.float32)


def compare_methods(pixels: Floats, labels: Integers, per_person: int, seed: int) -> list[float]:
    train, test = split(labels, per_person, seed)

    def rate(projected: Floats, cosine: bool) -> float:
        projected = unit(projected) if cosine else projected
        gallery = projected[train]
        nearest = (projected[test] @ gallery.T - (gallery**2).sum(axis=1) / 2).argmax(axis=1)
        return float(np.mean(labels[train][nearest] == labels[test]))

    plain, normed = (x - x[train].mean(axis=0) for x in (pixels, unit(pixels)))
    pca = plain @ principal_axes(plain[train], MAX_AXES)
    fisher = plain @ lda(plain[train], labels[train])
    return [
        *(rate(projected, cosine) for projected in (pca, fisher) for cosine in (True, False)),
        rate(normed @ lda(normed[train], labels[train]), cosine=True),
        rate(normed @ scda(normed[train], labels[train]), cosine=True),
    ]


def compare_rules(pixels: Floats, labels: Integers, per_person: int, seed: int) -> list[float]:
    train, test = split(labels, per_person, seed)
    own = (test[labels[test] == label] for label in np.unique(labels))
    groups = np.concatenate([p[: len(p) // GROUP * GROUP].reshape(-1, GROUP) for p in own])
    centre = unit(pixels[train]).mean(axis=0)
    projection = scda(unit(pixels[train]) - centre, labels[train])

    def project(images: Floats) -> Floats:
        return (unit(images) - centre) @ projection

    gallery, probes = unit(project(pixels[train])), project(pixels[groups])
    scores = unit(probes) @ gallery.T
    rules = (
        scores[:, 0],
        scores.sum(axis=1),
        scores.max(axis=1),
        unit(project(pixels[groups].mean(axis=1))) @ gallery.T,
        weighted_images(
            unit(pixels[groups]), unit(pixels[train]), probes, gallery, centre @ projection
        ),
        weighted_projections(probes, gallery),
    )
    return [float(np.mean(labels[train][s.argmax(axis=1)] == labels[groups[:, 0]])) for s in rules]


def weighted_images(
    images: Floats, gallery_images: Floats, probes: Floats, gallery: Floats, centre: Floats
) -> Floats:
    """As in the paper: weights learned on the pixels, against each gallery image."""
    grams = (images @ images.swapaxes(1, 2)).astype(np.float64)
    scores = np.empty((len(images), len(gallery)))
    for index, gram in enumerate(grams):
        weights = learn_weights(gram, (gallery_images @ images[index].T).astype(np.float64))
        lengths = np.sqrt(((weights @ gram) * weights).sum(axis=1, keepdims=True))
        mixed = weights / np.maximum(lengths, 1e-12) @ (probes[index] + centre) - centre
        scores[index] = (unit(mixed) * gallery).sum(axis=1)
    return scores


def weighted_projections(probes: Floats, gallery: Floats) -> Floats:
    """As in the product, with each gallery image as a person who has one atom."""
    identity = Space(np.ones((1, 1), np.float32), np.eye(gallery.shape[1], dtype=np.float32)[None])
    templates = np.stack((gallery, gallery), axis=1)[:, None]
    order, ranked = Classifier(identity, templates, 0.0).score(probes[:, :, None], len(gallery))
    return np.take_along_axis(ranked, order.argsort(axis=1), axis=1)


def run(data: Path, seeds: Sequence[int]) -> None:
    experiments = (
        (METHODS, PUBLISHED_METHODS, compare_methods),
        (RULES, PUBLISHED_RULES, compare_rules),
    )
    number = 0
    for columns, published, compare in experiments:
        for title, name in SETS.items():
            images, labels = load(data, name)
            pixels = images.reshape(len(images), -1).astype(np.float32)
            rows = []
            for size, theirs in published[title].items():
                rates = np.array([compare(pixels, labels, size, seed) for seed in seeds])
                rows.append([f"G{size}", *map(cell, rates.T, theirs)])
            number += 1
            print_table(f"Lei et al. table {number}: {title}", ["", *columns], rows)

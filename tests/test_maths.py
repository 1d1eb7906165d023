import numpy as np
import pytest
from scipy.optimize import nnls

from vidrec.recognition.chain import Classifier, Recipe, learn_space, learn_template, pad_groups
from vidrec.recognition.dictionary import learn_atoms, sparse_codes
from vidrec.recognition.fusion import learn_fusion
from vidrec.recognition.kernel import learn_weights
from vidrec.recognition.scda import learn_scda, scda_steps
from vidrec.recognition.vectors import class_means, unit

RECIPE = Recipe(fusion=((1, 1, 0), (0, 0, 1)), ridge=1, n_atoms=3, evenness=0.3)


@pytest.fixture(params=range(8))
def rng(request):
    return np.random.default_rng(request.param)


def people(rng, count, each, noise=0.6):
    centres, labels = rng.normal(size=(count, 3, 24)), np.repeat(np.arange(count), each)
    return unit(centres[labels] + noise * rng.normal(size=(len(labels), 3, 24))).astype("f"), labels


def classifier_of(samples, labels):
    space = learn_space(samples, labels, RECIPE)
    own = (space.project(samples[labels == label]) for label in np.unique(labels))
    return Classifier(space, np.stack([learn_template(one, 3) for one in own]), RECIPE.evenness)


def test_weights_agree_with_scipy_whatever_the_signs(rng):
    probes, targets = rng.normal(size=(5, 9)), rng.normal(size=(60, 9))
    expected = [nnls(probes.T, target)[0] for target in targets]
    assert np.allclose(learn_weights(probes @ probes.T, targets @ probes.T), expected, atol=1e-5)


def test_weights_fit_as_well_when_probes_repeat(rng):
    probes, target = rng.normal(size=(2, 9))[[0, 0, 1, 1, 0]], rng.normal(size=9)
    (weights,) = learn_weights(probes @ probes.T, (probes @ target)[None])
    assert weights.min() >= 0
    assert np.linalg.norm(weights @ probes - target) == pytest.approx(nnls(probes.T, target)[1])


def test_theorem_1_the_steps_are_one_matrix(rng):
    samples, labels = people(rng, 10, 6)
    stepwise = fresh = rng.normal(size=(20, 24))
    for step in scda_steps(samples[:, 0], labels, [18, 12, 9], 0.05):
        stepwise = unit(stepwise) @ step
    at_once = fresh @ learn_scda(samples[:, 0], labels, [18, 12, 9], 0.05)
    assert np.allclose(unit(stepwise), unit(at_once), atol=1e-4)


def test_scda_suppresses_what_varies_within_a_person(rng):
    samples, labels = people(rng, 10, 8, noise=0.2)
    vectors = samples[:, 0] + np.outer(rng.normal(size=80), np.eye(24)[0])

    def scatter(x):
        return ((unit(x) - class_means(unit(x), labels)[0][labels]) ** 2).sum()

    assert scatter(vectors @ learn_scda(vectors, labels, [16, 9], 0.05)) < scatter(vectors) / 3


def test_fusion_prefers_the_feature_that_tells_people_apart(rng):
    samples, labels = people(rng, 12, 8)
    samples[:, [0, 2]] = unit(rng.normal(size=(96, 2, 24)))
    assert learn_fusion(samples, labels, 1)[1, 0] > 0.95


def test_k_svd_finds_the_atoms_that_made_the_samples(rng):
    truth = np.linalg.qr(rng.normal(size=(30, 3)))[0].T
    samples = truth[np.arange(45) % 3] + 0.05 * rng.normal(size=(45, 30))
    assert (truth @ learn_atoms(samples, 3).T).max(axis=1).min() > 0.99


def test_matching_pursuit_recovers_a_sparse_code(rng):
    atoms, codes = np.linalg.qr(rng.normal(size=(30, 6)))[0].T, np.array([[0, 2.0, 0, 0, -1, 0]])
    assert np.allclose(sparse_codes(codes @ atoms, atoms, 2), codes, atol=1e-4)


def test_the_kernel_computes_the_chain_as_written(rng):
    samples, labels = people(rng, 6, 5)
    classifier, group = classifier_of(samples, labels), people(rng, 1, 4)[0] + samples[:4]
    probes = classifier.space.project(group)

    def plainly(template):
        stacked = np.vstack((probes.reshape(4, -1).T, np.sqrt(2 * RECIPE.evenness) * np.eye(4)))
        weights = nnls(stacked, np.r_[template[:, 0].ravel(), np.zeros(4)])[0]
        if not weights.any():
            return 0
        fused = unit(np.tensordot(weights, probes, 1))
        errors = [nnls(own[1:].T, one)[1] ** 2 for own, one in zip(template, fused, strict=True)]
        return np.sqrt(max(1 - np.mean(errors), 0))

    (order,), (scores,) = classifier.score(group[None])
    assert order[0] == 0
    assert np.allclose(scores, [plainly(classifier.templates[i]) for i in order], atol=2e-3)


def test_padding_and_a_shortlist_change_no_best_score(rng):
    samples, labels = people(rng, 30, 3)
    classifier = classifier_of(samples, labels)
    padded = classifier.score(pad_groups([samples[:2], samples[3:8]]), limit=8)[1]
    assert padded[0, 0] == pytest.approx(classifier.score(samples[None, :2])[1][0, 0], abs=1e-5)


def test_one_person_with_one_photo_matches_itself_and_not_its_opposite(rng):
    samples, labels = people(rng, 1, 1)
    scores = classifier_of(samples, labels).score(np.stack((samples, -samples)))[1]
    assert scores[:, 0] == pytest.approx([1, 0], abs=1e-3)

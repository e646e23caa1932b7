# RUN: %pytest %s
"""The ratio and its interval equal those that SciPy computes from the same samples."""

from pathlib import Path

import blobs
import numpy as np
import pytest
from harness import get_report
from scipy import linalg, stats

BLOB_PATH, BASELINE_PATH = Path("candidate.blob"), Path("baseline.blob")
# Interim analyses follow rounds 3, 6, 9, 13 and 19. Round 11 spends the alpha of round 13.
ALPHA_FRACTIONS = {3: 0.05} | {
    n: 0.95 * 0.3 * 0.7**k for n, k in [(6, 0), (9, 1), (11, 2), (19, 3)]
}


@pytest.fixture
def generator():
    return np.random.default_rng(5)


def generate_samples(generator, round_count, ratio):
    noise = 0.01 * generator.standard_t(3, (round_count, 15))
    noise += generator.normal(0, 0.004, (round_count, 1))
    return np.round(1e6 * ratio * np.exp(noise))


def assert_interval(comparison, center, low, high):
    actual = [comparison["ratio"], comparison["low"], comparison["high"]]
    np.testing.assert_allclose(actual, np.exp([center, low, high]), rtol=1e-7)


def assert_paired_interval(comparison, baseline_samples, candidate_samples, alpha):
    """Fits a constant to the rounds by weighted least squares, with White's HC2 error."""
    logs = np.median(np.log(candidate_samples / baseline_samples), axis=1)
    spreads = stats.median_abs_deviation(
        np.log([baseline_samples, candidate_samples]), axis=2, scale="normal"
    )
    sqrt_weights = 1 / np.sqrt(0.007**2 + (spreads**2).sum(axis=0) / 15)
    largest_weights = np.sort(sqrt_weights)[-int(np.ceil(np.sqrt(len(logs)))) :]
    sqrt_weights = np.minimum(sqrt_weights, largest_weights[0])
    [fit] = linalg.pinv(sqrt_weights[:, None])
    center, leverages = fit @ (sqrt_weights * logs), fit * sqrt_weights
    error = linalg.norm(fit * sqrt_weights * (logs - center) / np.sqrt(1 - leverages))
    residuals = leverages * (logs - center)
    correlation = residuals[1:] @ residuals[:-1] / (residuals @ residuals)
    correlation = np.clip(correlation - 0.5 / np.sqrt(len(logs)), 0, 0.7)
    error *= np.sqrt((1 + correlation) / (1 - correlation))
    low, high = stats.t.interval(1 - alpha, 1 / (leverages @ leverages) - 1, center, error)
    assert_interval(comparison, center, low - 0.001, high + 0.001)


def test_paired_interval_at_each_interim_analysis(generator):
    for round_count, alpha_fraction in ALPHA_FRACTIONS.items():
        baseline_samples = generate_samples(generator, round_count, 1)
        candidate_samples = generate_samples(generator, round_count, 1.03)
        baseline = blobs.encode_result(baseline_samples, contest=0, baseline=True)
        candidate = blobs.encode_result(candidate_samples, contest=0)
        BLOB_PATH.write_bytes(blobs.HEADER + baseline + candidate)
        [comparison] = get_report("--decode", BLOB_PATH)["comparisons"]
        assert_paired_interval(
            comparison, baseline_samples, candidate_samples, 0.05 * alpha_fraction
        )
        assert comparison["rounds"] == round_count
        assert np.isclose(comparison["measuring_time"], round_count / 100)


def test_bonferroni_correction(generator):
    # Four variants give six pairs, and two shapes double that to twelve.
    variant_samples = [generate_samples(generator, 6, ratio) for ratio in (1, 0.5, 1.2, 1)]
    encoded_results = [
        blobs.encode_result(s, contest=0, contests=2, baseline=s is variant_samples[0])
        for s in variant_samples
    ]
    BLOB_PATH.write_bytes(blobs.HEADER + b"".join(encoded_results))
    comparisons = get_report("--decode", BLOB_PATH)["comparisons"]
    for comparison, samples in zip(comparisons, variant_samples[1:], strict=True):
        assert_paired_interval(
            comparison, variant_samples[0], samples, 0.05 * ALPHA_FRACTIONS[6] / 12
        )


def test_unpaired_interval(generator):
    # The variance is that of the samples plus (5%)^2 per process, regardless of the sample count.
    baseline_samples = generate_samples(generator, 30, 1)
    candidate_samples = generate_samples(generator, 30, 1.03)
    BASELINE_PATH.write_bytes(blobs.HEADER + blobs.encode_result(baseline_samples, paired=False))
    BLOB_PATH.write_bytes(blobs.HEADER + blobs.encode_result(candidate_samples, paired=False))
    [comparison] = get_report("--decode", BLOB_PATH, f"--baseline={BASELINE_PATH}")["comparisons"]
    logs = [np.log(samples).ravel() for samples in (baseline_samples, candidate_samples)]
    variance = sum(0.05**2 + stats.median_abs_deviation(x, scale="normal") ** 2 for x in logs)
    center = np.median(logs[1]) - np.median(logs[0])
    assert_interval(comparison, center, *stats.norm.interval(0.95, center, np.sqrt(variance)))
    assert (comparison["verdict"], comparison["paired"]) == ("inconclusive", False)

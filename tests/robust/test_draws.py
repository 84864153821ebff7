import numpy as np
import pytest

from signfit.robust import draws
from signfit.robust.draws import fill_normal, fill_uniform


def assert_same_draws(bits, sizes):
    ours, numpys = np.random.Generator(bits(0)), np.random.Generator(bits(0))
    for size in sizes:
        out = np.empty(size, np.float32)
        fill_uniform(ours, out, 2.0, -1.0)
        np.testing.assert_array_equal(out, 2 * numpys.random(size, np.float32) - 1)
        fill_normal(ours, out)
        np.testing.assert_allclose(out, numpys.standard_normal(size, np.float32), rtol=3e-7)
        assert ours.random() == numpys.random()


@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.MT19937])
def test_the_draws_are_numpys_and_leave_its_generator_in_the_same_state(bits):
    assert_same_draws(bits, [0, 1, 1, 2, 63, 64, 65, 1_000_001, 7])


def test_a_draw_may_span_two_chunks(monkeypatch):
    monkeypatch.setattr(draws, "_CHUNK", 1)
    monkeypatch.setattr(draws, "_SPARE", 0)
    rng, out = np.random.default_rng(0), np.empty(400_000, np.float32)
    fill_normal(rng, out)
    np.testing.assert_allclose(out, np.random.default_rng(0).standard_normal(len(out), np.float32), rtol=3e-7)

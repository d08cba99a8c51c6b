"""One answer, however a thing is stored and however it is asked."""

import pytest

from model.routes import try_world


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_every_route_gives_the_truth_or_reports_an_unknown(seed, tmp_path):
    try_world(seed, tmp_path, questions=2)

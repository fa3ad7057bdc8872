import pytest

from benchmarks.speed.memory import peak_memory


@pytest.mark.integration
def test_ten_times_the_rows_take_under_a_fifth_more_memory(tmp_path):
    (few, small), (many, large) = (peak_memory(tmp_path, n, (320, 240), workers=1) for n in (40, 400))
    assert many >= 10 * few
    assert {name: large[name] < 1.2 * small[name] for name in large} == dict.fromkeys(
        ("command", "server", "worker"), True
    ), (small, large)

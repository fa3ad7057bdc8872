from perturb.store.lookup import locate, read_at
from tests.datasets import make_row, write_dataset


def test_rows_are_found_on_both_sides_of_a_row_groups_edge(tmp_path):
    dataset = write_dataset(tmp_path, [make_row(id=f"r{n}", source_id=str(n)) for n in range(250)])
    places = locate(dataset, ["r0", "r99", "r100", "r249", "absent"])
    assert {place.group for place in places.values()} == {0, 1, 2}
    assert [row["source_id"] for row in read_at(dataset, places.values(), ["source_id"])] == [
        "0",
        "99",
        "100",
        "249",
    ]

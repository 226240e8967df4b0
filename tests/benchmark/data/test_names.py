from benchmark.data.names import counting_order


def test_names_sort_as_people_count():
    wanted = ["2", "10", "Essay", "q1", "Q2", "Q2a", "Q2b", "Q10", "quiz2: Q9", "quiz10: Q1"]
    names = sorted(wanted)
    assert [names[i] for i in counting_order(names)] == wanted
    assert len(counting_order([])) == 0

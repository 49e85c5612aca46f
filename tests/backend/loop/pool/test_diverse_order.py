from backend.loop.pool.ranking import WaitingDocument, diverse


def test_higher_entropy_comes_first():
    assert diverse(WaitingDocument("Otitis", 0.05, 0.2)) < diverse(WaitingDocument("Uveitis", 0.05, 0.1))


def test_each_further_copy_comes_later():
    first, second, third = (diverse(WaitingDocument("Otitis", 0.05, 0.1, repeats)) for repeats in range(3))
    assert 0 < first < second < third < 1


def test_copy_of_a_doubtful_text_comes_after_a_less_doubtful_new_one():
    assert diverse(WaitingDocument("Uveitis", 0.05, 0.1)) < diverse(
        WaitingDocument("Otitis", 0.05, 0.2, repeats=1)
    )

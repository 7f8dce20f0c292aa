import pytest

import teralife


def test_a_search_counts_objects_and_gives_their_soups():
    haul = teralife.search(200, root="k_test")
    assert (haul.soups, haul.finds[0].name, haul.finds[0].soups[0]) == (200, "block", 0)
    first, second = (teralife.search(100, root="k_test", start=start) for start in (0, 100))
    assert haul.census["xq4_153"] == first.census["xq4_153"] + second.census["xq4_153"]

    number, lifespan = next(iter(haul.longest.items()))
    found = teralife.identify(haul.soup(number), generations=50_000)
    assert (found.kind, found.transient) == ("methuselah", lifespan)
    assert found.census == teralife.search(1, root="k_test", start=number).census


def test_a_search_picks_a_root_and_refuses_an_unknown_symmetry():
    assert teralife.search(1).root != teralife.search(1).root
    with pytest.raises(ValueError, match="D8_1"):
        teralife.search(1, symmetry="C5")


def test_identify_knows_a_gun_and_a_code_of_three_states():
    gun = teralife.identify("gosper-glider-gun")
    assert (gun.kind, gun.period, gun.growth) == ("gun", 30, 5)
    assert teralife.identify("xq1_03_3/g3b2s").apgcode == "xq1_03_3"

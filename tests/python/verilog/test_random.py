"""A short run of the campaign, of which `make verilog-campaign` is the long one."""

import campaign


def test_random_designs_agree_with_icarus_or_are_refused(front_end, tmp_path):
    first = 0 if front_end == "slang" else 100
    results = {seed: campaign.check(seed, tmp_path) for seed in range(first, first + 16)}
    assert [(seed, text) for seed, text in results.items() if text.startswith("WRONG")] == []
    # A reader that refused everything would pass otherwise.
    assert sum(text.startswith("agrees") for text in results.values()) >= 8

import pytest

from recordings.feedback import sentence, sentences


@pytest.mark.parametrize(
    ("feature", "value", "median", "words"),
    [
        ("silences_per_token", 0.21, 0.1, "Paused about twice as often as speakers rated high."),
        ("silences_per_token", 0.26, 0.1, "Paused about 2.5 times as often as speakers rated high."),
        ("speaking_rate", 2.0, 2.1, "Spoke about as fast as speakers rated high."),
        ("speaking_rate", 1.5, 2.1, "Spoke about 30% slower than speakers rated high."),
        ("response_length", 100, 290, "Said about a third as much as speakers rated high."),
        ("response_length", 10, 290, "Said under a fifth as much as speakers rated high."),
        ("hesitation_markers", 3, 2, "Used about 50% more fillers than speakers rated high."),
        ("gaze_vertical", 0, 2, "Did not look up or down, unlike most speakers rated high."),
        ("gaze_vertical", 0, 0, "Did not look up or down, like most speakers rated high."),
        (
            "gaze_vertical",
            2,
            0,
            "Looked up or down more often than speakers rated high, who typically have none.",
        ),
    ],
)
def test_a_feature_is_compared_in_plain_words(feature, value, median, words):
    assert sentence(feature, value, median, "high") == words


def test_nothing_is_said_of_what_was_not_measured():
    assert not sentences(
        {"pause_ratio": None, "gaze_optical": 1}, {"pause_ratio": 0.2, "gaze_optical": None}, "high"
    )

import json
from dataclasses import replace

import pytest

from engine.errors import BadInput
from engine.recordings import results
from engine.recordings.results import FEATURES, SPEECH_FEATURES, Analysis, Gaze, GazeEvent, Span, Speech
from engine.recordings.words import MAX_WORDS, Word, is_filler, tokens

WORDS = (
    Word("Um,", 1, 1.5, 0.4),
    Word("we", 2.5, 3, 0.8),
    Word("bake", 3, 4, 0.8),
    Word("bread.", 4.5, 6, 1.0),
)
SPEECH = Speech(WORDS, Span(1, 6), (Span(1.5, 2.5), Span(4, 4.5)))
ANALYSIS = Analysis(8, SPEECH, Gaze((GazeEvent("gaze_vertical", 1, 2, "down"),)))


def test_the_nine_features_follow_their_definitions():
    assert ANALYSIS.features == dict(zip(FEATURES, [4, 0.5, 0.3, 1, 0.25, 0.8, 0, 1, 0], strict=True))
    assert ANALYSIS.reasons == {}
    assert ANALYSIS.quality == {"recognition_confidence": 0.75, "doubtful_words": 0.25}


def test_a_correction_recounts_and_keeps_the_timing():
    fixed = ANALYSIS.with_transcript("Um, uh, we baked [cough] rye loaves")
    assert fixed.words == (
        WORDS[0],
        Word("uh,", 1.5, 2.5),
        WORDS[1],
        Word("baked", 3, 4),
        Word("rye", 4, 5),
        Word("loaves", 5, 6),
    )
    assert [fixed.features[name] for name in SPEECH_FEATURES] == [6, 2 / 6, 0.3, 2, 2 / 6, 1.2]
    assert fixed.quality == ANALYSIS.quality | {"corrected_words": 4 / 6}
    assert Analysis.from_json(json.loads(json.dumps(fixed.to_json()))) == fixed
    assert fixed.with_transcript(ANALYSIS.transcript) == ANALYSIS


def test_corrections_to_a_long_repetitive_transcript_move_no_other_word():
    heard = tuple(Word(text, n, n + 1, 1) for n, text in enumerate(["we", "bake", "bread"] * 500))
    typed = [word.text for word in heard]
    typed[4] = typed[1_000] = "sell"
    fixed = Analysis(1_500, Speech(heard, Span(0, 1_500)), Gaze()).with_transcript(" ".join(typed))
    assert [word.start for word in fixed.words] == list(range(1_500))
    assert fixed.quality["corrected_words"] == 2 / 1_500


def test_an_emptied_transcript_is_null_and_not_zero():
    assert ANALYSIS.with_transcript(" ... ").reasons == dict.fromkeys(SPEECH_FEATURES, results.NO_WORDS)


def test_words_typed_where_none_were_heard_are_timed_only_if_speech_was_found():
    unheard = replace(ANALYSIS, speech=replace(SPEECH, words=(), reason="Not made out."))
    assert unheard.reasons == dict.fromkeys(SPEECH_FEATURES, "Not made out.")
    assert unheard.with_transcript(ANALYSIS.transcript).features == ANALYSIS.features
    silent = replace(ANALYSIS, speech=Speech(reason="Silent.")).with_transcript("um, hello")
    assert [silent.features[name] for name in SPEECH_FEATURES] == [2, None, None, 1, 0.5, None]


def test_a_transcript_is_refused_without_sound_or_past_the_limit():
    with pytest.raises(BadInput, match="no sound track"):
        replace(ANALYSIS, speech=Speech(reason=results.NO_SOUND)).with_transcript("hello")
    with pytest.raises(BadInput, match="at most 10,000 words"):
        ANALYSIS.with_transcript("a " * (MAX_WORDS + 1))


def test_tokens():
    text = "Well—um...it's a well-known fact,uh, 1,000 - or 3.5 [door shuts]\r\nso"
    assert " ".join(tokens(text)) == "Well— um... it's a well-known fact, uh, 1,000 or 3.5 so"


def test_fillers():
    assert all(map(is_filler, ["Um,", "ummm", "UH", "uhm", "er...", "erm", "Ah!", "hmm", "hm"]))
    assert not any(map(is_filler, ["a", "am", "uh-huh", "mm-hmm", "err", "ER", "mm", "hum", "like", "oh"]))

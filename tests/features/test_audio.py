import io
import os
import sys

import av
import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from awtsl_core.audio import AUDIO_SUFFIXES, MAX_SECONDS, audio_seconds, read_audio, to_pcm16, wav_bytes
from awtsl_core.errors import InputError


def encode(path, signal, codec, rate=48_000, video=False):
    """Writes with FFmpeg, in stereo, beside a video track if asked. With no codec there is no sound track."""
    with av.open(str(path), "w") as container:
        if video:
            pictures = container.add_stream("mpeg4", rate=5, width=32, height=32)
        if codec:
            sound = container.add_stream(codec, rate=rate, layout="stereo")
            frame = av.AudioFrame.from_ndarray(to_pcm16(np.stack([signal, signal])), format="s16p", layout="stereo")
            frame.sample_rate, frame.pts = rate, 0
            container.mux([*sound.encode(frame), *sound.encode()])
        if video:
            black = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            container.mux([*pictures.encode(black), *pictures.encode()])
    return path


def likeness(signal, expected):
    """The gain on `expected` at the best delay, and the correlation there. Lossy codecs add a delay."""
    peak = np.correlate(np.pad(signal, 200), expected).max()
    return peak / (expected @ expected), peak / np.linalg.norm(signal) / np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wav", {}),
        ("a.WAV", {"subtype": "PCM_24"}),
        ("a.wav", {"subtype": "FLOAT"}),
        ("a.wav", {"subtype": "DOUBLE"}),
        ("a.Flac", {}),
        ("a.aiff", {}),
        ("a.sph", {"format": "NIST"}),
        ("really a flac.wav", {"format": "FLAC"}),
        ("really a wav.mp3", {"format": "WAV"}),
        ("Ärger é 怒り/clip one.wav", {}),
    ],
)
def test_lossless_files_give_the_very_samples(save, vowel, name, options):
    path = save(name, vowel(), **options)
    signal = read_audio(path)
    assert path.suffix.lower() in AUDIO_SUFFIXES
    assert signal.dtype == np.float32
    np.testing.assert_array_equal(signal, vowel())
    assert audio_seconds(path) == pytest.approx(0.6)


@pytest.mark.parametrize(("name", "form"), [("a.mp3", "MP3"), ("a.OGG", "OGG"), ("really an mp3.wav", "MP3")])
def test_lossy_files_are_read(save, vowel, name, form):
    signal = read_audio(save(name, vowel(44_100), 44_100, format=form))
    assert likeness(signal, vowel()) == pytest.approx((1, 1), abs=0.06)


@pytest.mark.parametrize(
    ("name", "codec", "video"),
    [
        ("a.avi", "pcm_s16le", True),
        ("a.avi", "pcm_u8", True),
        ("a.mp4", "aac", True),
        ("a.mov", "pcm_s24le", True),
        ("a.m4a", "aac", False),
        ("a.webm", "libopus", False),
    ],
)
def test_video_and_m4a_are_read(tmp_path, vowel, name, codec, video):
    path = encode(tmp_path / name, vowel(48_000), codec, video=video)
    assert likeness(read_audio(path), vowel()) == pytest.approx((1, 1), abs=0.06)
    assert audio_seconds(path) == pytest.approx(0.6, abs=0.05)


def test_both_decoders_give_the_same_samples_after_resampling(tmp_path, save, vowel):
    sound = vowel(48_000, seconds=6)  # more than one of libsndfile's blocks
    video = encode(tmp_path / "a.avi", sound, "pcm_s16le", video=True)
    np.testing.assert_array_equal(read_audio(video), read_audio(save("a.wav", sound, 48_000)))


@pytest.mark.parametrize("rate", [8_000, 24_414, 44_100, 96_000])
def test_every_rate_becomes_16_khz(save, vowel, rate):
    signal = read_audio(save("a.wav", vowel(rate), rate))
    assert len(signal) == 9600
    np.testing.assert_allclose(signal, vowel(), atol=5e-3)


@pytest.mark.parametrize("gains", [(1, 1), (0, 1), (1, 0), (0.01, 1), (1, -1), (0, 0, 1, 0, 0, 0)])
def test_any_arrangement_of_channels_gives_the_speech(save, vowel, gains):
    np.testing.assert_array_equal(read_audio(save("a.wav", np.outer(vowel(), gains))), vowel())


def test_two_voices_on_two_channels_are_both_kept(save, vowel):
    voices = np.column_stack([vowel(), vowel(hertz=215)])
    np.testing.assert_allclose(read_audio(save("a.wav", voices)), voices.mean(axis=1))


@pytest.mark.parametrize("rate", [16_000, 44_100])
def test_samples_past_full_scale_are_limited_not_wrapped(save, vowel, rate):
    signal = read_audio(save("a.wav", 4 * vowel(rate), rate, subtype="FLOAT"))
    assert (signal.min(), signal.max()) == (-1, 32767 / 32768)
    np.testing.assert_allclose(signal, np.clip(4 * vowel(), -1, 1), atol=0.02)
    assert to_pcm16(np.array([1.0, -1.0, 2.0])).tolist() == [32767, -32768, 32767]


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF])
def test_a_wav_whose_recorder_never_wrote_its_length_is_read(save, vowel, size):
    path = save("a.wav", vowel())
    data = bytearray(path.read_bytes())
    data[4:8] = data[40:44] = size.to_bytes(4, "little")
    path.write_bytes(data)
    np.testing.assert_array_equal(read_audio(path), vowel())


def test_an_mp3_with_junk_at_its_end_is_read(save, vowel):
    path = save("a.mp3", vowel())
    path.write_bytes(path.read_bytes() + b"LYRICSBEGIN" + bytes(700))
    assert likeness(read_audio(path), vowel()) == pytest.approx((1, 1), abs=0.06)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("suffix", [".wav", ".mp3"])
def test_a_name_that_is_not_utf8_is_read(save, vowel, suffix):
    assert len(read_audio(save(os.fsdecode(b"col\xe8re") + suffix, vowel()))) == 9600


@pytest.mark.parametrize(
    ("spoil", "rate", "reason"),
    [
        (lambda x: x[4000:4960], 16_000, "too short: 60 ms"),
        (lambda x: x[:0], 16_000, "header but no audio"),
        (lambda x: x[:0], 44_100, "header but no audio"),
        (lambda x: 0 * x, 16_000, "silent"),
        (lambda x: 0 * x + 0.25, 44_100, "silent"),
        (lambda x: np.sign(x) / 32768, 16_000, "silent"),
        (lambda x: np.append(x, np.nan), 16_000, "not a finite number"),
        (lambda x: np.append(x, np.inf), 44_100, "not a finite number"),
        (lambda x: 32768 * x, 16_000, "full scale is 1"),
        (lambda x: np.tile(x[:, None], 17), 16_000, "17 channels"),
        (lambda x: x, 100, "100 Hz is too low"),
        (lambda x: np.resize(x, 4000 * MAX_SECONDS + 1), 4000, "limit of 10 minutes"),
    ],
)
def test_unusable_sound_is_refused_with_the_reason(save, vowel, spoil, rate, reason):
    with pytest.raises(InputError, match=reason):
        read_audio(save("a.wav", spoil(vowel()), rate, subtype="FLOAT"))


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3", ".mp4", ".avi"])
@pytest.mark.parametrize("junk", [b"<html>Not found</html>", np.random.default_rng(0).bytes(20_000)], ids=len)
def test_junk_is_refused_quietly(tmp_path, capfd, suffix, junk):
    path = tmp_path / f"a{suffix}"
    path.write_bytes(junk)
    for read in (read_audio, audio_seconds):
        with pytest.raises(InputError, match="not audio"):
            read(path)
    assert capfd.readouterr().err == ""


def test_other_things_that_hold_no_sound_are_refused(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "folder.wav").mkdir()
    encode(tmp_path / "mute.mp4", None, None, video=True)
    reasons = {"empty.wav": "empty", "folder.wav": "ordinary", "gone.wav": "cannot be read", "mute.mp4": "no sound"}
    for name, reason in reasons.items():
        with pytest.raises(InputError, match=reason):
            read_audio(tmp_path / name)


def test_a_playlist_cannot_pass_off_another_file_as_its_own(tmp_path, save, vowel):
    save("private.wav", vowel())
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(InputError, match="not audio"):
        read_audio(tmp_path / "list.mp4")


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg", "a.m4a", "a.avi"])
def test_a_damaged_file_gives_sound_or_a_reason(tmp_path, save, vowel, name):
    path = tmp_path / name
    codec = {".m4a": "aac", ".avi": "pcm_s16le"}.get(path.suffix)
    whole = (encode(path, vowel(48_000), codec) if codec else save(name, vowel())).read_bytes()
    places = st.one_of(st.integers(0, 100), st.integers(0, len(whole) - 1))

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.dictionaries(places, st.integers(0, 255), max_size=6), st.none() | places)
    def check(changes, cut):
        data = bytearray(whole)
        for place, byte in changes.items():
            data[place] = byte
        path.write_bytes(data[:cut])
        try:
            signal = read_audio(path)
        except InputError as error:
            assert str(error).endswith(".") and "None" not in str(error)
        else:
            assert signal.ndim == 1 and np.abs(signal).max() <= 1

    check()


def test_wav_bytes_hold_the_signal(vowel):
    signal, rate = soundfile.read(io.BytesIO(wav_bytes(vowel())))
    assert rate == 16_000
    np.testing.assert_array_equal(signal, vowel())


def test_a_badly_encoded_tag_does_not_stop_a_file(tmp_path, vowel):
    path = tmp_path / "tagged.ogg"
    with soundfile.SoundFile(path, "w", 16_000, 1, format="WAV") as file:  # the suffix sends it to FFmpeg
        file.title = "Zoe Muller"
        file.write(vowel())
    path.write_bytes(path.read_bytes().replace(b"Zoe Muller", "Zoë Müller".encode("latin-1")))
    np.testing.assert_allclose(read_audio(path), vowel(), atol=1e-4)

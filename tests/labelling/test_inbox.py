import json
from io import BytesIO

import pytest

from awtsl_core.corpora import limits
from awtsl_core.corpora.library import Library
from awtsl_core.errors import InputError
from awtsl_core.labelling.inbox import Inbox


@pytest.fixture
def uploads(voices):
    return [BytesIO(file.read_bytes()) for file in sorted(voices.rglob("*.wav"))]


def test_recordings_of_one_name_are_both_kept_and_one_recording_only_once(uploads):
    inbox = Inbox(Library())
    names = [inbox.add(name, uploads[at]) for name, at in (("../a.wav", 0), ("a.wav", 1), ("b.wav", 0))]
    assert names == ["a.wav", "a.wav (2)", "a.wav"]
    assert Inbox(Library()).recordings() == ["a.wav", "a.wav (2)"]


def test_corrections_are_undone_one_by_one_and_go_with_their_recording(uploads, talk, home):
    inbox = Inbox(Library())
    short, first = inbox.add("a.wav", uploads[0]), inbox.add("talk.wav", BytesIO(talk[0].read_bytes()))
    assert len(inbox.corpus().clips) == 17
    for clip, label in ((short, "fear"), (first, "anger"), (short, "sadness")):
        inbox.correct(clip, label)
    assert Inbox(Library()).corrections() == {short: "sadness", first: "anger"}
    assert (inbox.undo(), inbox.corrections()) == (short, {short: "fear", first: "anger"})
    inbox.remove(["talk.wav"])
    assert inbox.corrections() == {short: "fear"}
    assert len(list((home / "label").rglob("*.wav"))) == 1
    assert (inbox.undo(), inbox.undo()) == (short, "")


def test_what_cannot_be_used_is_named_and_leaves_nothing(home):
    inbox = Inbox(Library())
    with pytest.raises(InputError, match=r"notes\.wav"):
        inbox.add("notes.wav", BytesIO(b"not audio"))
    with pytest.raises(InputError, match="mine is not a model"):
        inbox.keep_model("mine", b"not a model")
    assert [file.name for file in (home / "label").rglob("*") if file.is_file() and file.suffix != ".lock"] == []


def test_a_visitor_has_a_list_and_a_quota_of_their_own(uploads, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VISITOR_BYTES", len(uploads[0].getvalue()) + 100)
    visitor = Inbox(Library("a" * 32))
    visitor.add("a.wav", uploads[0])
    with pytest.raises(InputError, match=r"b\.wav"):
        visitor.add("b.wav", uploads[1])
    assert Inbox(Library()).recordings() == Inbox(Library("b" * 32)).recordings() == []


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 2}, "later release"), ({"recordings": [{"id": ".."}]}, "mend")]
)
def test_a_list_that_cannot_be_read_is_left_as_it_is(uploads, home, change, message):
    inbox, file = Inbox(Library()), home / "label" / "list.json"
    inbox.add("a.wav", uploads[0])
    file.write_text(changed := json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(InputError, match=message):
        inbox.correct("a.wav", "fear")
    assert file.read_text() == changed

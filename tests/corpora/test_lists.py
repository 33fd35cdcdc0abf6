import openpyxl
import pytest

from awtsl_core.errors import InputError

FILES = ["audio/a.wav", "audio/b é.wav"]
CLEAN = {"audio/a.wav": ("anger", "03"), "audio/b é.wav": ("stressed", "Zoë")}


@pytest.mark.parametrize(
    "text",
    [
        "file,label,speaker\naudio/a.wav,anger,03\naudio/b é.wav,stressed,Zoë\n",
        "\ufeffStudy, run 2\r\n\r\nSpeaker ID;File Name;Emotion\r\n03;a.wav;Angry \r\n;;\r\nZoë;b é.wav;Stressed\r\n",
        "path\temotion\tspk\tage\naudio\\A.WAV\tanger\t03\t31\naudio\\b e\u0301.wav\tstressed\tZoë\t45\n",
        "file,label,speaker\nC:\\Users\\me\\audio\\a.wav,anger,03\n/home/me/b é.wav,stressed,Zoë\n",
        "file,label,speaker\nvideo/a.mp4,anger,03\nb é,stressed,Zoë\n",
        ",file,label,emotion,speaker\n0,./audio/a.wav,0,anger,03\n1,audio/b é.wav,1,stressed,Zoë\n",
        "take,mood,speaker\na.wav,ANG,03\nb é.wav,stressed,Zoë",
    ],
)
def test_a_list_as_people_write_it(text, tree, understood):
    root = tree(FILES, {"labels.csv": text})
    assert understood(root) == understood(root / "labels.csv") == CLEAN


def test_an_excel_list_on_a_later_sheet_under_a_title(tree, understood):
    root, book = tree(FILES), openpyxl.Workbook()
    book.active.append(["About this study"])
    sheet = book.create_sheet()
    for row in (
        ["Recordings"],
        [],
        ["File", "Label", "Speaker"],
        ["a.wav", "Angry", "03"],
        ["b é.wav", "stressed", "Zoë"],
    ):
        sheet.append(row)
    book.save(root / "list.xlsx")
    assert understood(root) == understood(root / "list.xlsx") == CLEAN


def test_a_list_without_a_header(tree, understood):
    root = tree(["a.wav", "b.wav"], {"labels.txt": "a.wav angry\nb.wav sad\n"})
    assert understood(root) == {"a.wav": ("anger", ""), "b.wav": ("sadness", "")}


def test_a_folder_keeps_unlisted_clips_and_a_list_alone_does_not(tree, understood):
    root = tree(["a.wav", "b.wav", "c.wav"], {"some.csv": "file,label\na.wav,sad\nb.wav\n"})
    assert understood(root) == {"a.wav": ("sadness", ""), "b.wav": ("", ""), "c.wav": ("", "")}
    assert list(understood(root / "some.csv")) == ["a.wav", "b.wav"]


def test_several_lists_are_joined_and_predictions_are_not_labels(tree, understood):
    lists = {"train.csv": "file,label\na.wav,sad", "test.csv": "file,label\nb.wav,fear"}
    root = tree(["a.wav", "b.wav", "c.wav"], {**lists, "out.csv": "file,speaker,predicted\nc.wav,s1,anger"})
    assert [label for label, _ in understood(root).values()] == ["sadness", "fear", ""]


def test_a_row_never_labels_the_wrong_file(tree, library):
    rows = "file,label\nanna/1.wav,sad\nben/1.wav,fear\n2.wav,calm\n3.wav,sad\n3.wav,fear\n"
    corpus = library.open(tree(["ben/1.wav", "ben/2.wav", "cleo/2.wav", "3.wav"], {"list.csv": rows}))
    assert {clip.file: clip.label for clip in corpus.clips} == {"ben/1.wav": "fear", "ben/2.wav": "", "cleo/2.wav": ""}
    assert {skipped.file: skipped.reason for skipped in corpus.skipped} == {
        "anna/1.wav": "Row 2 of list.csv names it, but it was not found.",
        "2.wav": "Row 4 of list.csv names it, which fits 2 files; give its folder.",
        "3.wav": "It is listed as both fear and sadness.",
    }


def test_the_speaker_tells_apart_names_that_repeat(tree, understood):
    root = tree(["anna/1.wav", "ben/1.wav"], {"list.csv": "file,label,speaker\n1.wav,sad,anna\n1.wav,fear,ben"})
    assert understood(root) == {"anna/1.wav": ("sadness", "anna"), "ben/1.wav": ("fear", "ben")}


def test_a_list_can_name_audio_elsewhere_and_overrules_a_layout(tree, library):
    audio = tree(["03a01Fa.wav", "03a01Wa.wav"], root="audio")
    root = tree([], {"mine.csv": f"file,label\n../audio/03a01Fa.wav,high\n{audio}/03a01Wa.wav,low\n"})
    found = {clip.path: clip.label for clip in library.open(root / "mine.csv").clips}
    assert found == {f"{audio}/03a01Fa.wav": "high", f"{audio}/03a01Wa.wav": "low"}


def test_a_list_that_cannot_be_read_or_used_is_named(tree, library):
    root = tree(["é.wav"], {"old.csv": "file,label\né.wav,sad".encode("cp1252"), "other.csv": "file,label\nx.wav,sad"})
    old, other = library.open(root).skipped
    assert (old.file, other.file) == ("old.csv", "other.csv")
    assert "not UTF-8" in old.reason
    assert "x.wav" in other.reason


def test_a_list_without_its_audio_is_refused(tree, library):
    with pytest.raises(InputError, match=r"such as a\.wav\) is not there"):
        library.open(tree([], {"list.csv": "file,label\na.wav,sad"}) / "list.csv")


def test_a_feature_table_beside_its_audio_is_still_a_table(tree, library):
    table = "file,label," + ",".join(f"f{n}" for n in range(12)) + "\na.wav,fear" + ",0.5" * 12
    root = tree(["sad/a.wav"], {"features.csv": table})
    assert library.open(root / "features.csv").is_table
    assert library.open(root).clips[0].label == "sadness"

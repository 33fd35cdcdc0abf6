import pickle

import numpy as np
import pytest

from awtsl_core import InputError, load_dataset


@pytest.mark.parametrize("names", [("X", "y", "speakers"), ("features", "Labels", "spk"), ("data", "emotion", "actor")])
@pytest.mark.parametrize("clips", [60, 24])  # with 24, the matrix is square
def test_an_npz_gives_features_labels_and_speakers(names, clips, make_corpus, tmp_path):
    corpus = make_corpus("a", clips)
    arrays = corpus.values.astype(float), corpus.labels.astype("S"), corpus.speakers.astype(str)
    np.savez_compressed(tmp_path / "a.npz", **dict(zip(names, arrays, strict=True)), rate=16000)
    read = load_dataset(tmp_path / "a.npz")
    for column in ("values", "labels", "speakers"):
        assert getattr(read, column).tolist() == getattr(corpus, column).tolist()


def test_an_npy_is_a_row_a_clip_even_with_as_many_rows_as_a_feature_set_has_columns(make_corpus, tmp_path):
    values = make_corpus("a", 88).values
    np.save(tmp_path / "a.npy", np.asfortranarray(values))
    assert load_dataset(tmp_path / "a.npy").values.tolist() == values.tolist()


class Trap:
    def __reduce__(self):
        return pytest.fail, ("it was unpickled",)


@pytest.mark.parametrize(
    ("name", "save", "message"),
    [
        ("a.npy", lambda file: np.save(file, np.array([Trap()])), "holds Python objects"),
        ("a.npz", lambda file: np.savez(file, X=np.eye(3), y=np.array([Trap()] * 3)), "y holds Python objects"),
        ("a.npy", lambda file: file.write_bytes(pickle.dumps(Trap())), "damaged|Python objects"),
        ("a.npy", lambda file: np.save(file, np.ones((3, 4, 5))), "3 dimensions"),
        ("a.npy", lambda file: np.save(file, np.arange(9)), "no matrix"),
        ("a.npz", lambda file: np.savez(file, Xs=np.eye(3), Xt=np.eye(3)), "several matrices"),
        ("a.npz", lambda file: np.savez(file, X=np.eye(4), y=[0, 1, 0]), "3 labels"),
        ("a.npz", lambda file: file.write_bytes(b"PK\3\4 cut"), "damaged"),
    ],
)
def test_what_is_not_one_table_is_refused_and_nothing_is_unpickled(name, save, message, tmp_path):
    save(tmp_path / name)
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path / name)

import argparse
import hashlib
import io
import json
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from streamlit.testing.v1 import AppTest

from awtsl_core.commands import corpora
from awtsl_core.corpora.downloads import DOWNLOADS
from awtsl_core.errors import Cancelled, InputError
from awtsl_core.runtime import jobs


@pytest.fixture
def command(capsys):
    def run(*words):
        parser = argparse.ArgumentParser()
        corpora.add_arguments(parser)
        corpora.run(parser.parse_args(list(map(str, words))))
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in words else printed

    return run


def test_add_show_relabel_and_remove(command, tree):
    root = tree(["anna/calm/1.wav", "ben/sad/1.wav"], {"ben/sad/\x1b[31m.wav": "junk"})
    assert command("show", root, "--json")["speakers"] == {"": 2}
    added = command("add", root, "--name", "mine", "--speaker-level", 1, "--json")
    assert (added["layout"], added["speakers"], added["seconds"]) == ("A folder an emotion", {"anna": 1, "ben": 1}, 0.4)
    assert command("--json")[0] == {"name": "mine", "path": str(root), "synthetic": False}
    command("relabel", "mine", "calm=Neutral")
    assert command("relabel", "mine", "sad=", "--json")["labels"] == {"neutral": 1, "": 1}
    shown = command("show", "mine")
    assert "calm → neutral, sadness → none" in shown
    assert "ben/sad/?[31m.wav: The file is damaged" in shown
    assert command("relabel", "mine", "--reset", "--json")["labels"] == {"sadness": 1, "calm": 1}
    with pytest.raises(InputError, match="FOUND=LABEL"):
        command("relabel", "mine", "calm")
    command("remove", "mine")
    assert "mine" not in command("list")


@pytest.fixture
def served(tmp_path, zipped, monkeypatch):
    """Emo-DB's archive, in miniature, on loopback."""
    content = zipped(["wav/03a01Fa.wav", "wav/08a01Wa.wav"]).getvalue()
    (tmp_path / "emodb.zip").write_bytes(content)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url, checksum = f"http://127.0.0.1:{server.server_port}/emodb.zip", f"md5:{hashlib.md5(content).hexdigest()}"
        monkeypatch.setitem(
            DOWNLOADS, "emodb", replace(DOWNLOADS["emodb"], url=url, checksum=checksum, size=len(content))
        )
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def test_the_terms_come_before_the_download(served, command, library, home, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    with pytest.raises(InputError, match="--accept-terms"):
        command("download", "emodb")
    assert "CC BY" in capsys.readouterr().err
    assert not library.added()
    report = command("download", "emodb", "--accept-terms", "--json")
    assert (report["name"], report["layout"], report["labels"]) == ("emodb", "Emo-DB", {"anger": 1, "happiness": 1})
    assert not list(home.rglob("*.zip"))


def test_a_failed_or_cancelled_download_leaves_nothing(served, library, home, tmp_path):
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        library.download("emodb", progress=cancel)
    (tmp_path / "emodb.zip").write_bytes(b"something else")
    with pytest.raises(InputError, match="checksum"):
        library.download("emodb")
    (tmp_path / "emodb.zip").unlink()
    with pytest.raises(InputError, match="the server answered 404"):
        library.download("emodb")
    served.shutdown()
    served.server_close()
    with pytest.raises(InputError, match="no connection"):
        library.download("emodb")
    assert not [path for path in home.rglob("*") if path.is_file()]


def test_the_page_shows_the_terms_and_downloads_in_one_click(served, library):
    def panel():
        from awtsl_core.corpora.library import Library
        from pages.widgets.corpora.adding import add_panel, collect_added

        collect_added(Library())
        add_panel(Library())

    page = AppTest.from_function(panel, default_timeout=60).run()
    assert any("CC BY" in text.value for text in page.markdown)
    next(button for button in page.button if button.label.startswith("Accept and download")).click().run()
    if job := jobs.find(("add a corpus", None)):
        job.wait()
    assert page.run().session_state["corpora_chosen"] == "emodb"
    assert library.open("emodb").layout == "Emo-DB"


@pytest.mark.parametrize("refusals", [2, 4])
def test_a_busy_server_is_asked_again_under_our_own_name(served, library, monkeypatch, refusals):
    agents, serve = [], SimpleHTTPRequestHandler.do_GET

    def throttle(request):
        agents.append(request.headers["User-Agent"])
        if len(agents) > refusals:
            return serve(request)
        request.send_response(429)
        request.send_header("Retry-After", "0")
        return request.end_headers()

    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", throttle)
    if refusals == 2:
        assert library.download("emodb") == "emodb"
    else:
        with pytest.raises(InputError, match="the server answered 429"):
            library.download("emodb")
    assert len(agents) == min(refusals + 1, 4) and all(agent.startswith("awtsl") for agent in agents)

"""The app as a class meets it. To the system `127.1` is loopback, and to the app a host like any other."""

import asyncio
import sys
import threading
from contextlib import contextmanager, nullcontext, suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from awtsl_core.corpora.library import Library
from awtsl_core.corpora.tables import write_table
from benchmarks.browser import settle

#: `streamlit run app.py`, taking the options that `running_app` gives.
STREAMLIT = [
    sys.executable,
    "-c",
    "import sys; from streamlit.web.cli import main;"
    "main(['run', 'app.py', '--server.headless=true', '--browser.serverAddress=localhost',"
    " '--server.port', *sys.argv[3:]])",
]


@contextmanager
def proxy(url, rewrite):
    """A reverse proxy on loopback. `rewrite` changes the head of each connection's first request."""

    async def pass_on(reader, writer):
        with suppress(OSError):
            while chunk := await reader.read(1 << 16):
                writer.write(chunk)
        writer.close()

    async def connect(reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            head = await reader.readuntil(b"\r\n\r\n")
            answers, requests = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
            requests.write(rewrite(head))
            await asyncio.gather(pass_on(reader, requests), pass_on(answers, writer))

    async def serve():
        server = await asyncio.start_server(connect, "127.0.0.1", 0)
        state.update(port=server.sockets[0].getsockname()[1], loop=asyncio.get_running_loop(), stop=asyncio.Event())
        started.set()
        await state["stop"].wait()
        server.close()

    state, started = {}, threading.Event()
    threading.Thread(target=lambda: asyncio.run(serve()), daemon=True).start()
    started.wait()
    try:
        yield f"http://127.0.0.1:{state['port']}"
    finally:
        state["loop"].call_soon_threadsafe(state["stop"].set)


def as_if_from(name):
    """Makes a request look as if the browser had asked for that host."""
    return lambda head: head.replace(b"127.0.0.1:", f"{name}:".encode())


@pytest.fixture
def table(make_corpus, tmp_path, home):
    """The owner has it as `owners`, so that no demo voice needs to be made."""
    write_table(make_corpus("a"), tmp_path / "mine.csv")
    Library().add(tmp_path / "mine.csv", "owners")
    return tmp_path / "mine.csv"


def expect_visitor(page, url):
    page.goto(f"{url}/corpora")
    expect(page.get_by_text("Other visitors cannot see them")).to_be_visible()
    expect(page.get_by_role("tab", name="Path")).to_have_count(0)


def test_a_proxied_request_is_a_visitors(page, serve, table, home):
    url = serve("--allow-host", "class.example", home=home)
    upstream = f"Host: {urlsplit(url).netloc}\r\nX-Was:".encode()
    for rewrite in (
        lambda head: head.replace(b"Host:", b"X-Forwarded-For: 192.0.2.7\r\nHost:"),
        lambda head: head.replace(b"Host:", upstream),
        as_if_from("class.example"),
        lambda head: as_if_from("class.example")(head).replace(b"Host:", upstream),
    ):
        with proxy(url, rewrite) as outside:
            expect_visitor(page, outside)
    page.goto(f"{url}/corpora")
    expect(page.get_by_role("tab", name="Path")).to_be_visible()


def test_streamlit_run_serves_other_machines_only_when_it_listens_for_them(page, serve, table, home):
    with proxy(serve("--server.address=127.1", command=STREAMLIT, home=home), as_if_from("lab.example")) as url:
        expect_visitor(page, url)
    with proxy(serve(command=STREAMLIT, home=home), as_if_from("lab.example")) as url:
        page.goto(f"{url}/corpora")
        expect(page.get_by_text("awtsl --host 0.0.0.0")).to_be_visible()
        settle(page)
        expect(page.get_by_text("owners")).to_have_count(0)


@pytest.mark.parametrize("at_once", [False, True])
def test_two_tabs_are_one_visitor(page, serve, table, home, at_once):
    connections = []

    def connect(head):
        """Two tabs that are opened at once both connect before either has set the cookie."""
        connections.extend([head] * (b"/stream" in head))
        return head.replace(b"awtsl_visitor=", b"not_yet=") if at_once and len(connections) <= 2 else head

    server = serve("--host", "127.1", home=home)
    with proxy(server, connect) if at_once else nullcontext(server) as url:
        page.goto(f"{url}/learn?lesson=admm")
        expect(page.get_by_text("Notice.")).to_be_visible()
        second = page.context.new_page()
        second.goto(f"{url}/corpora")
        if at_once:
            second.wait_for_function("performance.getEntriesByType('navigation')[0].type == 'reload'")
        expect(second.get_by_role("heading", name="owners")).to_be_visible()
        second.locator("input[type=file]").set_input_files(table)
        expect(second.get_by_text("mine.csv")).to_be_visible()
        second.get_by_role("button", name="Add", exact=True).click()
        expect(second.get_by_role("heading", name="mine")).to_be_visible()

        page.get_by_role("link", name="Corpora").click()
        expect(page.get_by_role("radio", name="mine")).to_be_attached()
        second.reload()
        expect(second.get_by_role("radio", name="mine")).to_be_attached()


def test_an_error_shows_a_visitor_no_path(page, serve, tmp_path):
    (tmp_path / "secret models").mkdir()
    url = serve("--host", "127.1", "--model-dir", str(tmp_path / "secret models"))
    page.goto(f"{url}/?features=whisper-base")
    expect(page.get_by_text("holds no model.safetensors")).to_be_visible()
    assert "secret" not in page.content() and tmp_path.name not in page.content()

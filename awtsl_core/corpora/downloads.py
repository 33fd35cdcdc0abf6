"""Fetch the official archive of a public corpus."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path

from awtsl_core.errors import InputError
from awtsl_core.runtime.jobs import Progress

_AGENT = "awtsl-explorer (corpus download)"  # Zenodo has throttled the default agent of requests
_BUSY = (429, 502, 503, 504)

#: Seconds before each further try, unless the server's Retry-After names them.
_PAUSES, _LONGEST_PAUSE = (1, 4, 15), 60


@dataclass(frozen=True)
class Download:
    title: str
    about: str
    credit: str
    terms: str
    url: str
    size: int
    checksum: str

    @property
    def page(self) -> str:
        """The publisher's page, which has the last word on the terms."""
        return self.url.partition("/files/")[0]


DOWNLOADS = {
    "emodb": Download(
        title="Emo-DB",
        about="535 German clips by 10 actors, in seven emotions",
        credit="Burkhardt, Paeschke, Rolfes, Sendlmeier and Weiss, Interspeech 2005",
        terms="CC BY 4.0: credit its makers.",
        url="https://zenodo.org/records/7447302/files/emodb.zip",
        size=39_981_818,
        checksum="md5:9d21362dbc5676ef3ab4745d83ced0db",
    ),
    "ravdess": Download(
        title="RAVDESS",
        about="1,440 English clips by 24 actors, in eight emotions",
        credit="Livingstone and Russo, PLoS ONE 2018",
        terms="CC BY-NC-SA 4.0: credit its makers, make no commercial use of it, and share what you derive alike.",
        url="https://zenodo.org/records/1188976/files/Audio_Speech_Actors_01-24.zip",
        size=208_468_073,
        checksum="md5:bc696df654c87fed845eb13823edef8a",
    ),
}


def find_download(which: str) -> Download:
    if (key := which.lower().replace("-", "")) not in DOWNLOADS:
        raise InputError(f"There is no download called {which}; choose {' or '.join(DOWNLOADS)}.")
    return DOWNLOADS[key]


class _Bar:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, size: int, progress: Progress) -> None:
        self._size, self._progress, self._done = size, progress, 0

    def update(self, count: int) -> None:
        self._done = min(self._done + count, self._size)
        self._progress(self._done, self._size)

    def reset(self) -> None:
        """Called once the last byte is in."""

    def close(self) -> None:
        """Nothing is held open."""


def fetch(download: Download, folder: Path, progress: Progress) -> Path:
    """The archive, in `folder`, with its checksum verified. A server that is busy is asked again."""
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(
        progressbar=_Bar(download.size, progress), chunk_size=1 << 16, timeout=30, headers={"User-Agent": _AGENT}
    )
    remedy = f"try again, or fetch it from {download.page} and add the zip"
    pauses = list(_PAUSES)
    while True:
        try:
            return Path(pooch.retrieve(download.url, download.checksum, "corpus.zip", folder, downloader=downloader))
        except requests.RequestException as error:
            answer = error.response
            if answer is None or answer.status_code not in _BUSY or not pauses:
                reason = "no connection" if answer is None else f"the server answered {answer.status_code}"
                raise InputError(f"{download.title} could not be downloaded ({reason}); {remedy}.") from error
        except ValueError as error:
            raise InputError(f"What was downloaded does not have {download.title}'s checksum; {remedy}.") from error
        asked, usual = answer.headers.get("Retry-After", ""), pauses.pop(0)
        seconds = min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else usual
        logging.getLogger("awtsl").warning(
            "The server is busy (%d); trying again in %d s.", answer.status_code, seconds
        )
        for _ in range(4 * seconds):
            progress(0, download.size)  # which may cancel
            time.sleep(0.25)

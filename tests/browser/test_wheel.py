"""The wheel, installed outside the checkout. Its dependencies are borrowed from the environment under test."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from email import message_from_string
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from playwright.sync_api import expect

from benchmarks.browser import ROOT, chart, settle


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_keeps_to_its_own_folders_and_asks_for_requirements_txt(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata = archive.read(next(name for name in names if name.endswith("METADATA"))).decode()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"awtsl_core", "awtsl_app"}
    assert not [name for name in names if name.endswith(".pyc")]
    asked = [Requirement(line) for line in message_from_string(metadata).get_all("Requires-Dist")]
    for requirement in (ROOT / "requirements.txt").read_text().splitlines():
        assert Requirement(requirement) in asked


def test_the_installed_command_runs_an_experiment_and_opens_every_page(wheel, tmp_path, page, serve, app_home):
    folder = tmp_path / "é nv"  # openSMILE's own paths must be ASCII, and ours need not be
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    scripts = Path(paths["scripts"])
    install = ["install", "--quiet", "--no-deps", "--no-index", wheel]
    subprocess.run([sys.executable, "-m", "pip", "--python", folder, *install], check=True)
    (Path(paths["purelib"]) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def call(*words):
        environment = os.environ | {"AWTSL_HOME": str(app_home)}
        return subprocess.run(words, cwd=tmp_path, env=environment, check=True, capture_output=True).stdout

    assert "xe9 nv" in call(scripts / "python", "-c", "import awtsl_core; print(ascii(awtsl_core.__file__))").decode()
    assert json.loads(call(scripts / "awtsl", "run", "demo-studio", "demo-room", "--json"))["uar"] > 0.3
    page.goto(serve(command=[str(scripts / "awtsl")], folder=tmp_path))
    chart(page, "t-SNE plots").wait_for()
    for name in ("Label", "Tune", "Compare", "Corpora", "Learn"):
        page.get_by_role("link", name=name).first.click()
        page.wait_for_url(f"**/{name.lower()}*")
        settle(page)
        expect(page.get_by_test_id("stMain").get_by_role("heading").first).to_be_visible()
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)

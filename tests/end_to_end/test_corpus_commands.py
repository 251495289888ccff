"""The command line, in processes of its own. Each build starts its own Ray."""

import os
import shutil
import signal
import subprocess
import sys
import time
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest

from sandarbha.corpus import Corpus
from sandarbha.corpus.build.cache import MAX_TRIES
from sandarbha.corpus.dataset.tables import TABLES
from sandarbha.documents.ocr.tesseract import find_installation
from tests.support import toy
from typeset import HERE, marked_lines, print_pdf


def write_pdfs(folder, pages):
    folder.mkdir()
    for code in toy.WORDS:
        body = "".join(f"<p>{toy.text(paragraph, code)}</p>" for paragraph in toy.paragraphs(pages))
        (folder / f"a_{code}.pdf").write_bytes(print_pdf(body, "body { columns: auto } p { break-after: page }"))
    return folder


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *toy.command("--help")[1:]], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "corpus" in done.stdout and "typer" in imported
    assert not imported & {"ray", "torch", "numpy", "pyarrow"}


def test_ocr_prints_paragraphs():
    done = toy.run("ocr", HERE / "pdf" / "gazette_ta.pdf", "--language", "Tamil")
    assert sorted(done.stdout.strip().split("\n\n")) == sorted(text for _, text in marked_lines("ta"))


def test_align_prints_links(tmp_path, model):
    (s,) = toy.paragraphs(1, sentences=5)
    (tmp_path / "a").write_text("\n".join(toy.sentence(m, "en") for m in s[:3]) + "\n\n" + toy.sentence(s[4], "en"))
    (tmp_path / "b").write_text("\n".join(toy.sentence(m, "kn") for m in (s[0] + s[1], *s[2:])) + "\n", "utf-8")
    lines = toy.run("align", tmp_path / "a", tmp_path / "b", "--model", model).stdout.splitlines()
    assert [line.rpartition(":")[0] for line in lines] == ["[0, 1]:[0]", "[2]:[1]", "[3]:[]", "[]:[2]", "[4]:[3]"]
    assert float(lines[0].rpartition(":")[2]) > 0.8


def test_dry_run_shows_the_grouping():
    done = toy.run("corpus", "build", "pdf", "--dry-run", cwd=HERE)
    assert done.stdout.splitlines()[:2] == ["gazette", f"  en  {HERE / 'pdf' / 'gazette_en.pdf'}"]
    assert done.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("ocr absent.pdf --language kn", "absent.pdf: no such file"),
        ("ocr absent.pdf --language xx", "Unknown language 'xx'"),
        ("corpus build absent --out out", "absent: no such file"),
        ("corpus export . --format tmx --out a.tmx", "holds no finished corpus"),
        (f"corpus build {HERE / 'text'} --out out --model no/such", "Check the name and the network"),
    ],
)
def test_a_mistake_gives_one_message(tmp_path, arguments, cause):
    done = toy.run(*arguments.split(), cwd=tmp_path, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr and not (tmp_path / "out").exists()


def test_a_missing_tesseract_language_names_the_remedy(tmp_path):
    without = os.environ | {"TESSDATA_PREFIX": str(tmp_path)}
    for done in (
        toy.run("doctor", env=without),
        toy.run("ocr", HERE / "pdf/gazette_kn.pdf", "--language", "kn", env=without),
    ):
        assert done.returncode == 2 and "apt-get install tesseract-ocr-kan" in done.stdout + done.stderr
    assert toy.run("doctor").returncode == 0


def test_a_page_that_kills_its_worker_is_tried_a_few_times(tmp_path, model):
    folder = write_pdfs(tmp_path / "in", 1)
    killer = tmp_path / "tesseract"
    killer.write_text(
        f'#!/bin/sh\ncase "$*" in *"-l tam"*) echo >> {tmp_path}/deaths; kill -9 $PPID; exit;; esac\n'
        f'exec {shutil.which("tesseract")} "$@"\n'
    )
    killer.chmod(0o755)
    for name, like in dict(eng="eng", kan="kan", tam="osd").items():  # only the program reads a model such as osd
        (tmp_path / f"{name}.traineddata").symlink_to(find_installation().folder / f"{like}.traineddata")
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TESSDATA_PREFIX": str(tmp_path)}
    done = toy.run("corpus", "build", folder, "--out", tmp_path / "out", "--model", model, env=env)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "a_ta.pdf" in done.stderr and f"killed its worker {MAX_TRIES} times" in done.stderr
    assert (tmp_path / "deaths").read_text().count("\n") == MAX_TRIES
    assert Corpus.open(tmp_path / "out").languages == ["en", "kn"]


def test_a_killed_build_resumes_and_its_ray_is_private(tmp_path, model):
    folder, out, home = write_pdfs(tmp_path / "in", 4), tmp_path / "out", tmp_path / "home"
    home.mkdir()
    arguments, env = ("corpus", "build", folder, "--model", model, "--out"), os.environ | {"HOME": str(home)}
    with subprocess.Popen(toy.command(*arguments, out), env=env) as build:
        while len(list(out.glob("work/pages/*/*.json"))) < 3:
            assert build.poll() is None
            time.sleep(0.05)
        family = [psutil.Process(build.pid), *psutil.Process(build.pid).children(recursive=True)]
        ray = [process for process in family if process.is_running() and process.name() in ("raylet", "gcs_server")]
        addresses = [ip_address(c.laddr.ip) for process in ray for c in process.net_connections()]
        homes = {Path(process.environ()["HOME"]) for process in ray}
        bootstrapped = [(own / "ray_bootstrap_config.yaml").exists() for own in homes]
        for process in family:
            if process.is_running():
                process.send_signal(signal.SIGKILL)
    assert addresses and all((getattr(a, "ipv4_mapped", None) or a).is_loopback for a in addresses)
    assert bootstrapped == [True] and not list(home.glob("*ray*"))
    finished = {file: file.stat().st_mtime_ns for file in out.glob("work/pages/*/*.json")}
    assert len(finished) < 12 and not (out / "manifest.json").exists()

    assert [toy.run(*arguments, target).returncode for target in (out, tmp_path / "unbroken")] == [0, 0]
    assert all(file.stat().st_mtime_ns == stamp for file, stamp in finished.items())
    resumed, unbroken = Corpus.open(out), Corpus.open(tmp_path / "unbroken")
    assert all(list(resumed.rows(table)) == list(unbroken.rows(table)) for table in TABLES)
    assert [row["kn"] for row in resumed.rows()] == [toy.text(paragraph, "kn") for paragraph in toy.paragraphs(4)]

"""The command, in a process of its own, and its routes over HTTP."""

import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest
from spacy.cli import app
from typer.testing import CliRunner

import spacy_relx.cli
from tests.reviewing.corpora import corpus, labels_of

pytestmark = pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")


class Server:
    def __init__(self, process, folder):
        self.process, self.folder, said = process, folder, ""
        while "for you alone" not in said:
            line = process.stdout.readline()
            assert line, said
            said += line
        port, self.token = re.search(r"http://127\.0\.0\.1:(\d+)/\?token=(\S+)", said).groups()
        self.port = int(port)

    def send(self, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port)
        usual = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = body if isinstance(body, bytes | None) else json.dumps(body)
        connection.request("GET" if body is None else "POST", path, data, usual | headers)
        return connection

    def request(self, path, body=None, **headers):
        with closing(self.send(path, body, **headers)) as connection:
            response = connection.getresponse()
            return response.status, response.read().decode()

    def api(self, path, body=None):
        status, text = self.request(f"/api/{path}", body)
        assert status == 200, text
        return json.loads(text)


@contextmanager
def serving(folder):
    (folder / "texts.jsonl").write_text("\n".join(map(json.dumps, corpus())))
    words = ["texts.jsonl", "--project", "project", "--base", "blank:en", "--port", "0"]
    with subprocess.Popen(
        [sys.executable, "-m", "spacy", "relx", "review", *words],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A shell makes a background job ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield Server(process, folder)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as running:
        yield running


def test_the_terminal_stays_quiet_up_to_ctrl_c_during_training(tmp_path):
    with serving(tmp_path) as server:
        for label in ["works_for", None] * 6:
            server.api(f"pairs/{server.api('question')['pair']}/answer", {"label": label})
        with closing(server.send("/api/trust")):
            server.api("trust?wait=false")
            server.process.send_signal(signal.SIGINT)
            said = server.process.stdout.read()
        assert said == "Stopped. Your answers are in project: the same command goes on from here.\n"
        assert server.process.wait() == 0


def test_the_second_of_two_tabs_does_not_overwrite_the_first(server):
    question = server.api("question?tab=a")
    path, version = f"pairs/{question['pair']}", question["version"]
    done = server.api(f"{path}/answer", {"label": "first", "version": version})
    status, text = server.request(f"/api/{path}/answer", {"label": "second", "version": version})
    assert (status, "another tab" in text) == (409, True)
    assert server.api(path)["answer"]["label"] == "first"
    server.api("undo", done)
    assert server.api(path)["answer"] is None


@pytest.mark.parametrize("path", ["/", "/api/status", "/api/search"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Authorization": ""},
        {"Authorization": "Bearer wröng"},
    ],
)
def test_a_foreign_host_or_origin_and_a_wrong_token_are_refused(server, path, headers):
    assert server.request(path)[0] == 200
    assert server.request(path, **headers)[0] == 403


def test_the_link_opens_the_page_and_its_files_need_no_token(server):
    assert server.request(f"/?token={server.token}", Authorization="")[0] == 200
    assert server.request("/static/main.js", Authorization="")[0] == 200
    assert server.request("/api/target", {"precision": 0.9}, Authorization="")[0] == 403


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("pairs/nonsense", None),
        ("pairs/0123456789abcdef.0-1.2-3/skip", {}),
        ("pairs/PAIR/answer", b"{broken"),
        ("pairs/PAIR/answer", {"label": " "}),
        ("pairs/PAIR/answer", {"label": "no_relation"}),
        ("pairs/PAIR/answer", {"label": "\ud83d"}),
        ("pairs/PAIR/answer", {"label": "r", "version": 10**30}),
        ("pairs/PAIR/mention", {"side": 2}),
        ("pairs/PAIR/mention", {"side": 0, "label": "ORG", "bounds": [-1, 10**30]}),
        ("pairs/PAIR/verdict", {"label": "r"}),
        ("clusters/99", None),
        ("clusters/merge", {"versions": [[1, 1], [1, 1]]}),
        ("clusters/compare", {"ids": [1, 99]}),
        ("clusters/1/split", {"version": 1}),
        ("clusters/1/split", {"version": 1, "phrases": ["other"]}),
        ("search?start=-1", None),
        ("rules/try", {"pattern": ""}),
        ("rules/try", {"pattern": "[PERSON] (joined [ORG"}),
        ("relations/rename", {"old": "absent", "new": "r"}),
        ("target", {"precision": 2}),
        ("target", {"precision": float("nan")}),
        ("undo", {"change": 999}),
        ("exports/other", {}),
        ("exports/wheel", None),
    ],
)
def test_bad_input_gets_its_cause(server, path, body):
    path = path.replace("PAIR", server.api("question")["pair"])
    status, text = server.request(f"/api/{path}", body)
    assert status in (400, 409)
    assert json.loads(text)["error"]


def test_the_answers_are_downloaded(server):
    assert server.api("exports/answers.jsonl", {})["is_file"]
    assert len(server.request("/api/exports/answers.jsonl")[1].splitlines()) == 24


def test_answers_outlast_a_kill(server):
    """This is the last test of the shared server, since it kills it."""
    for number in range(5):
        server.api(f"pairs/{server.api('question')['pair']}/answer", {"label": f"r{number}"})
    server.process.kill()
    server.process.wait()
    source, project = server.folder / "texts.jsonl", server.folder / "project"
    with spacy_relx.ReviewSession(source, project=project, base="blank:en") as session:
        assert sorted(each[1] for each in labels_of(session)) == ["r0", "r1", "r2", "r3", "r4"]


def refusal(tmp_path, port):
    (source := tmp_path / "empty").mkdir()
    words = [source, "--project", tmp_path / "project", "--port", port]
    result = CliRunner().invoke(app, ["relx", "review", *map(str, words)], catch_exceptions=False)
    assert (result.exit_code, (tmp_path / "project").exists()) == (1, False)
    return result.output


def test_an_empty_corpus_is_named(tmp_path):
    assert re.search(r"RX0[12]\] .*empty: ", refusal(tmp_path, 0))


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal(tmp_path, port)

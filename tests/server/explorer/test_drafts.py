"""Drafted comments, against a mock of an OpenAI-compatible endpoint."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pages import PRESS
from playwright.sync_api import expect
from support import Server, run

HOSTILE = "<img src=x onerror=alert(1)> </textarea><script>alert(2)</script>"
COMMENTS = "SELECT comment FROM press.information_schema.columns WHERE table_name = 'books' ORDER BY ordinal_position"


def completion(content):
    return 200, json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]})


@contextmanager
def model(reply):
    """Gives the options for a mock that always replies the same, or never, and the requests that it has had."""
    requests, ended = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            requests.append((self.path, self.headers["Authorization"], body))
            if reply is None:
                ended.wait()
                return
            self.send_response(reply[0])
            self.end_headers()
            self.wfile.write(reply[1].encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        threading.Thread(target=mock.serve_forever, args=[0.01]).start()
        try:
            yield ["--model-url", f"http://127.0.0.1:{mock.server_port}/v1/", "--model", "mock"], requests
        finally:
            ended.set()
            mock.shutdown()


def test_each_draft_is_accepted_edited_or_discarded(sign_in):
    columns = {"title": "Discarded", "AUTHOR_ID": HOSTILE, "takings": "To be edited", "invented": "Ignored"}
    answer = "Here you are:\n```json\n" + json.dumps({"comment": "The titles", "columns": columns}) + "\n```"
    environment = os.environ | {"LAKEWARD_MODEL_KEY": "the-key"}
    with model(completion(answer)) as (options, requests), Server("--demo", *options, env=environment) as server:
        admin, before = sign_in(server), server.sql(COMMENTS)
        admin.open(PRESS + "/books")
        admin.follow("Draft comments")
        assert requests == []
        admin.press("Draft")
        [(path, key, body)] = requests
        assert (path, key) == ("/v1/chat/completions", "Bearer the-key")
        assert all(text in body for text in ["takings", "DECIMAL(8,2)", "As printed"])
        assert "Low Tide" not in body
        assert server.sql(COMMENTS) == before

        admin.press("Save the accepted")
        expect(admin.dialog).to_contain_text("Accept at least one draft")
        expect(admin.dialog.get_by_label("Draft for author_id")).to_have_value(HOSTILE)
        admin.dialog.get_by_label("Accept for author_id").check()
        admin.dialog.get_by_label("Draft for takings").fill("In pounds")
        admin.press("Save the accepted")
        assert server.sql(COMMENTS) == [["As printed"], [HOSTILE], ["In pounds"]]
        admin.shows("Each title, with what it has sold for", "<script>alert(2)</script>")

        fay = sign_in(server, "fay@example.com")
        fay.open(PRESS + "/books")
        expect(fay.link("Draft comments")).to_be_disabled()
        fay.open(PRESS + "/books?form=drafts")
        fay.press("Draft")
        expect(fay.dialog).to_contain_text("User does not have MODIFY")
        assert len(requests) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (None, "did not answer within 1 s"),
        (completion("Books are nice. " * 500), "did not answer with the JSON"),
        (completion('{"comment": "", "columns": {}}'), "empty or far too long"),
        (completion("x" * 2_000_000), "far too long"),
        ((200, "<html>A web site</html>"), "is no chat completion"),
        ((401, '{"error": {"message": "Wrong key the-key"}}'), "refused the key"),
        ((404, '{"error": {"message": "No model mock for the-key"}}'), "status 404: No model mock for [REDACTED]"),
    ],
    ids=["slow", "babbling", "empty", "endless", "not a model", "wrong key", "wrong name"],
)
def test_a_model_that_fails_gives_a_clear_message(reply, message):
    with model(reply) as (options, _):
        statement, environment = "DRAFT COMMENTS ON TABLE press.royalties.books", {"LAKEWARD_MODEL_KEY": "the-key"}
        ran = run("--demo", *options, "--model-timeout", 1, "-c", statement, env=os.environ | environment)
    assert ran.returncode == 1
    assert ran.stderr.startswith("[MODEL_FAILED]")
    assert message in ran.stderr


def test_an_absent_model_gives_a_clear_message(sign_in):
    with model(None) as (options, _):
        pass
    with Server("--demo", *options) as server:
        admin = sign_in(server)
        admin.open(PRESS + "/books?form=drafts")
        admin.press("Draft")
        expect(admin.dialog).to_contain_text("The model at 127.0.0.1 cannot be reached")


def test_without_a_model_upstream_comments_are_offered_as_copies(admin):
    admin.open(PRESS + "/totals")
    admin.follow("Draft comments")
    expect(admin.dialog).to_contain_text("--model-url")
    expect(admin.dialog.locator(".draft")).to_have_count(1)
    expect(admin.dialog.locator(".draft")).to_contain_text("copied from press.royalties.authors.pen_name")
    admin.dialog.get_by_role("button", name="Accept all").click()
    admin.press("Save the accepted")
    assert admin.server.sql("DESCRIBE press.royalties.totals")[0][2] == "The name on the cover"

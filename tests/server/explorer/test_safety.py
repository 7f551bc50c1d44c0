"""Signing in, cross-site requests, and hostile text."""

import os
import re
import subprocess
import time
from urllib.parse import urlencode

import pytest
from pages import SALES
from playwright.sync_api import expect
from support import LAKEWARD, Server

# It has no space, dot or slash, so that it can be an object's name.
NAME = "<script>alert(1)<x>\"'&amp;#?%41"
TEXT = "\"'></textarea></title><script>alert(1)</script><img src=x onerror=alert(2)>"
MARKDOWN = (
    "[a](javascript:alert(3)) ![b](http://127.0.0.1:9/b.png) <iframe src=/editor></iframe> [c](/sign-out) "
    "[d](https://example.com) <style>*{display:none}</style>"
)


def quoted(text):
    return "'" + text.replace("'", "\\'") + "'"


HOSTILE = f"""
CREATE GROUP `{TEXT}`; CREATE GROUP `..` WITH GROUP `{TEXT}`; CREATE CATALOG `{NAME}` COMMENT {quoted(TEXT)};
USE CATALOG `{NAME}`; CREATE SCHEMA api; USE SCHEMA api;
CREATE TABLE `{NAME}` (`{NAME}` STRING COMMENT {quoted(TEXT)}) COMMENT {quoted(MARKDOWN)}
  TBLPROPERTIES ({quoted(TEXT)} = {quoted(TEXT)});
INSERT INTO `{NAME}` VALUES ({quoted(TEXT)}); CREATE VIEW v AS SELECT *, {quoted(TEXT)} AS t FROM `{NAME}`;
ALTER TABLE `{NAME}` SET TAGS ('k"' = {quoted(TEXT)}); GRANT SELECT ON `{NAME}` TO `{TEXT}`;
CREATE GOVERNED TAG `t"'` DESCRIPTION {quoted(TEXT)} VALUES ('"');
REQUEST MODIFY ON `{NAME}` FOR `{TEXT}` COMMENT {quoted(TEXT)};
"""


def test_hostile_text_stays_text_on_every_page(sign_in):
    with Server() as server:
        admin = sign_in(server)
        admin.run(HOSTILE + f"SELECT * FROM v; SELECT `{TEXT}`")
        admin.shows("UNRESOLVED_COLUMN")
        pages = list(admin.crawl())
        assert [address for address, status, _ in pages if status != 200] == []
        assert sum("alert(" in html for _, _, html in pages) > 50
        for address, _, html in pages:
            assert not re.search('<script>|<img src=x|<iframe|<style|<x>|javascript:alert\\(3\\)"', html), address
        admin.open("/search?" + urlencode({"q": "iframe", "owner": "admin@example.com"}))
        admin.main.locator(".hits a").click()
        expect(admin.main.locator("h1")).to_have_text(NAME)
        description = admin.main.locator(".comment .markdown")
        expect(description).to_contain_text("<iframe src=/editor></iframe>")
        assert description.evaluate("one => [...one.querySelectorAll('[href], [src]')].map(link => link.href)") == [
            "http://127.0.0.1:9/b.png",
            "https://example.com/",
        ]
        for tab in ["Sample data", "Lineage", "Permissions"]:
            admin.follow(tab)
        admin.follow("Revoke")
        admin.press("Revoke")
        admin.view_as(TEXT)
        expect(admin.page.locator(".viewing-as")).to_contain_text(TEXT)


def test_the_printed_link_signs_in_and_is_the_one_that_is_opened(browser, tmp_path):
    opener = tmp_path / "xdg-open"
    opener.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/part && mv {tmp_path}/part {tmp_path}/opened\n')
    opener.chmod(0o755)
    command = [LAKEWARD, "serve", "--demo", "--open", "--port", "0", "--token", "a+b/c="]
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
    ) as server:
        try:
            link = next(line.strip() for line in server.stdout if "/?token=" in line)
            page = browser.new_page()
            page.goto(link)
            expect(page.get_by_role("heading", name="Catalogs")).to_be_visible()
            assert "token" not in page.url
            assert page.evaluate("document.cookie") == ""
            while not (tmp_path / "opened").exists():
                time.sleep(0.01)
            assert (tmp_path / "opened").read_text().strip() == link
        finally:
            server.terminate()
        assert "token" not in server.stderr.read()


def test_a_page_asks_for_a_token_and_then_goes_on(server, browser):
    page = browser.new_page(base_url=server.url)
    assert page.goto(SALES + "/subscribers?tab=sample").status == 401
    assert "Ada" not in page.content()
    for token, text in [("wrong", "This token is unknown"), (server.token, "Ada")]:
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("main")).to_contain_text(text)
    page.get_by_label("Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.goto("/").status == 401


@pytest.mark.parametrize("elsewhere", ["//example.com", "/\\example.com", "https://example.com", "/\t/example.com"])
def test_signing_in_never_leads_to_another_site(server, elsewhere):
    reply = server.request("POST", "/sign-in", urlencode({"token": server.token, "next": elsewhere}).encode(), "")
    assert (reply.status, reply.headers["Location"]) == (303, "/")


def test_a_browser_is_signed_out_with_its_token_and_its_cookie_is_no_token(server, sam):
    assert sam.page.request.get("/api/2.1/unity-catalog/catalogs").status == 401
    server.sql("ALTER USER `sam@example.com` DEACTIVATE")
    assert sam.open("/") == 401


def test_only_the_admin_views_as_someone_else(sam):
    expect(sam.page.get_by_role("link", name="View as")).to_have_count(0)
    form = {"form_token": sam.page.locator("[name=form_token]").input_value(), "principal": "admin@example.com"}
    assert sam.page.request.post("/view-as", form=form).status == 403
    assert sam.open("/explore/catalog/secret_catalog") == 403


def test_a_form_from_elsewhere_does_nothing(admin):
    token, statement = admin.page.locator("[name=form_token]").input_value(), {"sql": "CREATE CATALOG forged"}
    for form, headers in [
        (statement, {}),
        (statement | {"form_token": "0" * 64}, {}),
        (statement | {"form_token": token}, {"Origin": "http://127.0.0.1:9"}),
    ]:
        assert admin.page.request.post("/editor", form=form, headers=headers).status == 403
    admin.open("/editor?" + urlencode(statement))
    assert admin.server.sql("SHOW CATALOGS LIKE 'forged'") == []
    policy = admin.page.request.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_a_form_drawn_for_one_viewer_does_not_run_as_another(admin):
    admin.view_as("sam@example.com")
    stale = admin.page.context.new_page()
    stale.goto("/editor?sql=CREATE+CATALOG+by_mistake")
    admin.press("Back to yourself")
    stale.get_by_role("button", name="Run").click()
    expect(stale.locator("main")).to_contain_text("nothing was done")
    expect(stale.get_by_label("SQL", exact=True)).to_have_value("CREATE CATALOG by_mistake")
    assert admin.server.sql("SHOW CATALOGS LIKE 'by_mistake'") == []

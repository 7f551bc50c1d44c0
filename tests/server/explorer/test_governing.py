"""Changing things: comments, tags, grants, history, lineage, requests, the editor, and the script of it all."""

import re

from databricks.sdk.service.catalog import CreateAccessRequest, Securable, SecurablePermissions, SecurableType
from pages import DEMO_EXTRAS, PRESS, SALES
from playwright.sync_api import expect
from support import Server, output


def grant(explorer, principal, privilege):
    explorer.follow("Grant")
    explorer.dialog.get_by_label("Principal").fill(principal)
    explorer.dialog.get_by_label(privilege, exact=True).check()
    explorer.press("Grant")


def test_a_comment_is_edited_by_keyboard(admin):
    admin.open(PRESS + "/books")
    admin.link("Edit the comment of takings").focus()
    admin.page.keyboard.press("Enter")
    expect(admin.dialog.get_by_label("Comment, in Markdown")).to_be_focused()
    admin.page.keyboard.press("Escape")
    expect(admin.link("Edit the comment of takings")).to_be_focused()
    admin.page.keyboard.press("Enter")
    expect(admin.dialog.get_by_label("Comment, in Markdown")).to_be_focused()
    admin.page.keyboard.type("In *pounds*\nBefore tax")
    admin.press("Save")
    expect(admin.main.locator("td em")).to_have_text("pounds")
    assert admin.server.sql("DESCRIBE press.royalties.books")[2][2] == "In *pounds*\nBefore tax"


def test_a_governed_tag_offers_its_values(admin):
    admin.open(PRESS + "/authors")
    admin.follow("Add tags")
    admin.dialog.get_by_label("Key").fill("domain")
    expect(admin.dialog.locator("select option")).to_have_text(["authors", "finance"])
    admin.dialog.locator("select").select_option("finance")
    admin.press("Save")
    tags = "SELECT tag_name, tag_value FROM press.information_schema.table_tags WHERE table_name = 'authors'"
    assert admin.server.sql(tags) == [["domain", "finance"]]
    admin.follow("Add tags")
    admin.dialog.locator("[name=remove]").check()
    admin.press("Save")
    assert admin.server.sql(tags) == []


def test_certification_is_in_the_menu(admin):
    admin.open(SALES + "/invoices")
    admin.choose_in_menu("Assign certification")
    admin.dialog.get_by_role("radio", name="Deprecated").check()
    admin.press("Save")
    expect(admin.main.locator("h1").get_by_label("Deprecated")).to_be_visible()
    assert len(admin.server.sql("SEARCH 'invoices certificationStatus:deprecated'")) == 1


def test_what_the_viewer_may_not_do_is_disabled_with_the_reason_and_refused_anyway(sam):
    sam.open(SALES + "/subscribers")
    for name, reason in [("Add tags", "APPLY TAG"), ("Edit the description", "MODIFY"), ("Change owner", "MANAGE")]:
        expect(sam.link(name)).to_be_disabled()
        sam.link(name).focus()
        expect(sam.page.get_by_role("tooltip")).to_contain_text(f"User does not have {reason}")
    sam.open(SALES + "/subscribers?form=comment")
    sam.dialog.get_by_label("Comment, in Markdown").fill("Mine now")
    sam.press("Save")
    expect(sam.dialog).to_contain_text("no grant of MODIFY reaches sam@example.com")
    expect(sam.dialog).to_contain_text("GRANT MODIFY ON TABLE bookshop.sales.subscribers TO `sam@example.com`")
    expect(sam.dialog.get_by_label("Comment, in Markdown")).to_have_value("Mine now")
    refused = "SELECT action_name FROM system.access.audit WHERE response.status_code = 403"
    assert sam.server.sql(refused) == [["updateTables"]]


def test_the_mistake_in_the_demo_is_found_and_mended(admin):
    admin.open(SALES + "/invoices?tab=permissions")
    admin.main.get_by_label("Principal, to see why").fill("fay@example.com")
    admin.press("Show")
    admin.shows("fay@example.com cannot use SELECT", "no grant of USE SCHEMA reaches")
    admin.open("/explore/schema/bookshop/sales?tab=permissions")
    grant(admin, "finanse", "USE SCHEMA")
    expect(admin.dialog).to_contain_text("did you mean `finance`?")
    expect(admin.dialog.get_by_label("USE SCHEMA", exact=True)).to_be_checked()
    admin.dialog.get_by_label("Principal").fill("finance")
    admin.press("Grant")
    admin.shows("GRANT USE SCHEMA ON SCHEMA bookshop.sales TO `finance`;")
    admin.open(SALES + "/invoices?tab=permissions")
    expect(admin.main.get_by_role("row", name=re.compile("^fay@"))).to_contain_text("to finance (<demo>:77)")


def test_a_grant_that_does_nothing_yet_says_so_and_can_be_revoked(admin):
    admin.open(PRESS + "/books?tab=permissions")
    admin.shows("Inherited from press.royalties")
    grant(admin, "support", "SELECT")
    admin.shows("This grant is not enough for support", "GRANT USE CATALOG ON CATALOG press")
    admin.follow("Revoke")
    admin.press("Revoke")
    assert admin.server.sql("SHOW GRANTS support ON TABLE press.royalties.books") == []


def test_a_version_is_restored(admin):
    admin.open(PRESS + "/books?tab=history")
    admin.follow("Restore")
    admin.press("Restore")
    expect(admin.main.locator("tbody tr").first).to_contain_text("RESTORE")
    assert admin.server.sql("SELECT takings FROM press.royalties.books WHERE title = 'Low Tide'") == [["1800.00"]]


def test_external_lineage_is_added_and_removed(admin):
    admin.open(PRESS + "/books?tab=lineage")
    admin.follow("Add external lineage")
    admin.dialog.get_by_label("External system").fill("tills")
    admin.press("Add")
    upstream = "SHOW LINEAGE UPSTREAM OF TABLE press.royalties.books"
    assert "tills" in [row[2] for row in admin.server.sql(upstream)]
    admin.follow("Remove the link with tills")
    admin.press("Remove")
    assert "tills" not in [row[2] for row in admin.server.sql(upstream)]


def test_suggested_classes_are_tagged_only_when_applied(admin, sam):
    tags = "SELECT column_name, tag_name FROM press.information_schema.column_tags ORDER BY 1"
    admin.open(PRESS + "/authors")
    admin.choose_in_menu("Scan for personal data")
    expect(admin.dialog).to_contain_text("2 of 2 sampled values hold IBANs with a valid checksum")
    assert admin.server.sql(tags) == []
    sam.open(PRESS + "/authors?form=classify")
    expect(sam.dialog.locator("tbody tr")).to_have_text([re.compile("only the column's name suggests phone numbers")])
    admin.dialog.get_by_label("phone", exact=True).uncheck()
    admin.press("Apply the ticked tags")
    assert admin.server.sql(tags) == [["account", "class.iban_code"], ["contact", "class.email_address"]]


def test_someone_who_was_refused_asks_and_sees_the_outcome(server, admin, sign_in):
    fay = sign_in(server, "fay@example.com")
    fay.run("SELECT * FROM bookshop.sales.invoices")
    fay.follow("Request access")
    fay.page.get_by_label("Why do you need it?").fill("For the quarter's accounts")
    fay.press("Send the request")
    fay.follow("Request 2")
    expect(fay.main.locator("tbody tr")).to_have_text([re.compile(r"USE SCHEMA\s*bookshop.sales\s*Waits for")])
    expect(fay.main.get_by_role("button", name="Approve")).to_have_count(0)

    admin.page.reload()
    expect(admin.page.locator(".count")).to_have_text("2")
    admin.open("/requests/2")
    admin.shows("For the quarter's accounts", "fay@example.com: SELECT on table bookshop.sales.invoices")
    assert fay.open(SALES + "/invoices") == 403
    admin.page.get_by_label("Comment").fill("Of course")
    admin.press("Approve")
    fay.open("/requests/2")
    fay.shows("Approved", "Of course")
    assert fay.open(SALES + "/invoices") == 200


def test_a_request_through_the_sdk_reaches_the_inbox_and_is_declined(server, admin, sam):
    securable = Securable(type=SecurableType.TABLE, full_name="press.royalties.totals")
    wish = SecurablePermissions(securable=securable, permissions=["SELECT"])
    client = server.workspace(server.token_for("sam@example.com"))
    client.rfa.batch_create_access_requests(requests=[CreateAccessRequest(comment="Why", securable_permissions=[wish])])
    admin.open("/requests")
    admin.follow("Request 2")
    admin.press("Decline")
    sam.open("/requests")
    expect(sam.main.locator("tbody tr")).to_have_text([re.compile("Request 2.*Declined.*press.royalties.totals")])
    assert sam.open("/requests/1") == 404
    assert sam.page.request.get("/parts/requests/1").status == 404


def test_the_editor_keeps_its_session_and_stops_at_the_first_error(admin):
    admin.run("USE press.royalties; DECLARE least = 2000")
    admin.run("SELECT title FROM books WHERE takings > least ORDER BY 1;\nSELECT colour FROM books; DROP TABLE books")
    expect(admin.main.locator(".result td")).to_have_text(["Low Tide", "Salt Roads"])
    admin.shows("UNRESOLVED_COLUMN", "line 2")
    expect(admin.main.locator("mark")).to_have_text("colour")
    assert admin.server.sql("SELECT count(*) FROM press.royalties.books") == [["3"]]
    admin.view_as("sam@example.com")
    admin.run("SELECT current_user(), current_schema(); SET SESSION AUTHORIZATION `admin@example.com`")
    expect(admin.main.locator(".result td")).to_have_text(["sam@example.com", "default"])
    admin.shows("User is not an account admin")


def test_an_endless_query_is_stopped(admin):
    admin.open("/editor")
    other = admin.page.context.new_page()
    other.goto("/editor")
    admin.page.get_by_label("SQL", exact=True).fill("SELECT count(*) FROM range(1000000000000) WHERE id % 7 = 9")
    admin.page.get_by_role("button", name="Run").click(no_wait_after=True)
    while not other.get_by_label("SQL", exact=True).input_value():
        other.reload()
    other.get_by_role("button", name="Stop and reset").click()
    admin.shows("cancel")


def test_the_script_of_changes_rebuilds_the_metastore(sign_in, tmp_path):
    with Server("--demo", "-c", DEMO_EXTRAS, "--data", tmp_path / "data") as server:
        admin = sign_in(server)
        admin.open("/changes")
        admin.shows("No changes yet", "No change in access.")
        admin.open("/requests/1")
        admin.press("Approve")
        admin.open(PRESS + "/totals")
        admin.follow("Change owner")
        admin.dialog.get_by_label("New owner").fill("finance")
        admin.press("Change owner")
        admin.run("USE press.royalties; GRANT CREATE TABLE ON SCHEMA royalties TO finance; GRANT x ON books TO y")
        admin.view_as("fay@example.com")
        admin.run("CREATE TABLE press.royalties.notes AS SELECT '$5; --' AS note -- the end")
        server.workspace().catalogs.update("press", comment="Set by a client")
        admin.open("/changes")
        expect(admin.main.locator(".statements li")).to_have_count(1)
        admin.press("Back to yourself")
        admin.shows("ann@example.com: SELECT on table press.royalties.books")
        with admin.page.expect_download() as download:
            admin.link("Download the script").click()
        download.value.save_as(tmp_path / "changes.sql")

    def without_times(dump):
        return [line for line in dump.splitlines() if not re.search(r"\d\d:\d\d:\d\d", line)]

    replayed = output("dump", "--demo", "-c", DEMO_EXTRAS, tmp_path / "changes.sql")
    assert "Set by a client" in replayed
    assert without_times(replayed) == without_times(output("dump", "--data", tmp_path / "data"))
    with Server("--data", tmp_path / "data") as restarted:
        assert [row[1] for row in restarted.sql("SHOW REQUESTS")] == ["APPROVED"]


def test_the_changes_hold_no_secret(admin):
    admin.run("CREATE CONNECTION pg TYPE postgresql OPTIONS (host 'db', password 'hunter2'); CREATE TOKEN")
    script = admin.page.request.get("/changes.sql").text()
    assert "CREATE CONNECTION pg" in script
    assert "hunter2" not in script
    assert "TOKEN" not in script

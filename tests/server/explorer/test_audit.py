"""The auditor's pages, and the files of an access review."""

import io

import openpyxl
from playwright.sync_api import expect
from support import Server

HOSTILE = "<img src=x onerror=alert(1)></script>"
FORMULA = '=HYPERLINK("x")'
LONG_OWNER = "a very [long] name: it's what/ever? no sheet can be called this"
ODD_NAMES = f"""
CREATE GROUP `{HOSTILE}` WITH USER `ann@example.com`; CREATE GROUP `{FORMULA}`; CREATE GROUP `007`;
CREATE GROUP `{LONG_OWNER}`; CREATE GROUP `{LONG_OWNER} either`;
GRANT USE SCHEMA, SELECT ON SCHEMA bookshop.raw TO `{HOSTILE}`;
GRANT SELECT ON TABLE bookshop.raw.orders TO `{FORMULA}`; GRANT SELECT ON TABLE bookshop.raw.orders TO `007`;
ALTER TABLE bookshop.raw.orders OWNER TO `{LONG_OWNER}`;
ALTER TABLE bookshop.sales.invoices OWNER TO `{LONG_OWNER} either`;
"""


def test_the_review_is_one_file_to_read_search_and_print(sign_in, tmp_path):
    with Server("--demo", "-c", ODD_NAMES) as server:
        admin = sign_in(server)
        admin.open("/audit")
        admin.shows("Sensitive columns in the clear", HOSTILE, "recipient print_shop")
        with admin.page.expect_download() as download:
            admin.link("Full review").click()
        download.value.save_as(tmp_path / "review.html")
        secret = server.sql("SELECT min(email) FROM bookshop.raw.customers")[0][0]
    assert secret not in (tmp_path / "review.html").read_text()

    page, fetched = admin.page.context.new_page(), []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("pageerror", lambda error: fetched.append(error))
    page.goto((tmp_path / "review.html").as_uri())
    page.locator(".matrix tr", has_text=HOSTILE).get_by_role("link", name="R", exact=True).click()
    expect(page.locator("dialog")).to_contain_text(f"grant of SELECT on SCHEMA bookshop.raw to {HOSTILE}")
    page.get_by_role("button", name="Close").click()

    fay = page.locator(".principal", has_text="fay@example.com").last
    fay.locator("summary").click()
    expect(fay).to_contain_text("grant of SELECT on SCHEMA press.royalties to finance")
    # She was granted the invoices, and cannot read them.
    expect(fay).not_to_contain_text("invoices")
    page.get_by_label("Search").fill("print_shop")
    expect(page.locator(".rows tbody tr:visible").first).to_contain_text("print_shop")
    expect(fay).to_be_hidden()
    assert page.pdf().startswith(b"%PDF")
    assert fetched == [page.url]


def test_the_workbook_has_a_sheet_for_each_owner_and_its_text_stays_text(sign_in):
    with Server("--demo", "-c", ODD_NAMES) as server:
        workbook = openpyxl.load_workbook(io.BytesIO(sign_in(server).page.request.get("/audit/review.xlsx").body()))
    sheets = {sheet["A1"].value: sheet for sheet in workbook}
    assert {"admin@example.com", "data-eng", LONG_OWNER, f"{LONG_OWNER} either", "Broad grants"} <= set(sheets)
    rows = list(sheets[LONG_OWNER].iter_rows(min_row=3))
    assert [cell.value for cell in rows[0][:3]] == ["keep or revoke", "who", "privilege"]
    assert [row[1].value for row in rows[1:]] == [f"{FORMULA} (0 members)", "007 (0 members)"]
    assert rows[2][7].value == "REVOKE SELECT ON TABLE bookshop.raw.orders FROM `007`;"
    assert sheets[LONG_OWNER].data_validations.dataValidation[0].formula1 == '"keep,revoke"'
    assert not any(cell.data_type == "f" for sheet in workbook for row in sheet.iter_rows() for cell in row)


def test_unused_grants_follow_from_what_was_run(server, admin, sam):
    admin.open("/audit/unused")
    admin.shows("No use is recorded")
    sam.run("SELECT * FROM bookshop.raw.orders")
    admin.open("/audit/unused")
    admin.shows("GRANT SELECT ON TABLE bookshop.raw.orders TO `support`;", "What the logs cannot show")


def test_finding_a_jobs_grants_changes_nothing(server, admin):
    admin.open("/audit/needs")
    job = "SELECT * FROM bookshop.sales.invoices;\nDROP TABLE bookshop.raw.orders"
    admin.page.get_by_label("Who runs the job").fill("fay")
    admin.page.get_by_label("Its SQL").fill(job)
    admin.press("Find the grants")
    admin.shows("Could not find principal")
    expect(admin.page.get_by_label("Its SQL")).to_have_value(job)
    admin.page.get_by_label("Who runs the job").fill("fay@example.com")
    admin.press("Find the grants")
    admin.shows("-- job:1", "GRANT USE SCHEMA ON SCHEMA bookshop.sales TO `fay@example.com`;", "GRANT MANAGE ON TABLE")
    server.sql("ASSERT `fay@example.com` CANNOT SELECT ON bookshop.sales.invoices")
    assert server.sql("SELECT * FROM bookshop.raw.orders")


def test_a_principals_page_leads_to_leaving_and_comparing(server, admin):
    server.sql("CREATE GROUP firm WITH GROUP finance")
    admin.open("/principal?name=firm")
    expect(admin.main.locator("tr", has_text="fay@example.com")).to_contain_text("Through finance")
    admin.follow("Compare")
    admin.page.get_by_label("With").fill("fay@example.com")
    admin.press("Compare")
    admin.shows("member of finance")
    admin.open("/principal?name=admin@example.com")
    admin.follow("What they own")
    admin.page.get_by_label("Hand over to").fill("data-eng")
    admin.press("Show")
    admin.shows("What would break", "ALTER SHARE title_sales OWNER TO `data-eng`;")
    admin.open("/principal?name=firm")
    admin.follow("Remove finance")
    admin.press("Remove")
    admin.shows("No members")


def test_only_the_admin_may_audit(admin, sam):
    admin.view_as("sam@example.com")
    parts = ["audit", "audit/unused", "audit/leaver?principal=finance", "audit/compare?principal=finance&other=support"]
    addresses = [f"/{start}{part}" for part in parts for start in ("", "parts/")]
    for explorer in (admin, sam):
        for address in [*addresses, "/audit/needs", "/audit/review.html", "/audit/review.xlsx"]:
            reply = explorer.page.request.get(address)
            assert (reply.status, "secret" in reply.text()) == (403, False), address

"""Looking around: the tree, an object's tabs, lineage, search and Discover."""

import random
import re

from pages import PRESS, SALES
from playwright.sync_api import expect
from support import Server


def test_the_tree_loads_as_it_opens_and_works_by_keyboard(admin):
    tree = admin.page.get_by_role("navigation", name="Catalogs")
    expect(tree.get_by_role("link", name="sales")).to_have_count(0)
    tree.get_by_label("Contents of bookshop", exact=True).click()
    tree.get_by_role("link", name="sales").focus()
    admin.page.keyboard.press("ArrowRight")
    expect(tree.get_by_role("link", name="invoices").get_by_label("Certified")).to_be_visible()
    expect(tree.get_by_role("link", name="revenue_old").get_by_label("Deprecated")).to_be_visible()
    admin.page.keyboard.press("ArrowDown")
    admin.page.keyboard.press("Enter")
    expect(admin.page).to_have_url(admin.server.url + SALES + "/invoices")
    expect(tree.locator("[aria-current]")).to_have_text("invoices")


def test_the_overview_has_markdown_tags_and_masks(admin):
    admin.open(PRESS + "/authors")
    expect(admin.main.locator(".markdown strong")).to_have_text("publishing contract")
    admin.open(SALES + "/subscribers")
    name, email = (admin.main.get_by_role("row", name=re.compile(f"^{column} ")) for column in ["name", "email"])
    expect(name.get_by_label("Governed tag")).to_have_count(1)
    expect(email.get_by_label("Governed tag")).to_have_count(0)
    expect(name).to_contain_text("initial")
    expect(email).to_contain_text("hide_email")
    admin.follow("Policies")
    admin.shows("initials_only", "has_tag_value('personal', 'name')", "own_country")


def test_the_sample_is_masked_and_filtered_for_whomever_the_admin_views_as(admin):
    admin.open(SALES + "/subscribers?tab=sample")
    cells = admin.main.locator(".result td")
    admin.view_as("marketing")
    expect(cells).to_have_text(["A.", "***@example.com", "GB", "C.", "***@example.com", "GB"])
    admin.view_as("sam@example.com")
    expect(cells.nth(1)).to_have_text("ada@example.com")
    expect(cells).to_have_count(12)
    admin.press("Back to yourself")
    expect(cells.nth(1)).to_have_text("***@example.com")


def test_browse_shows_names_comments_tags_and_lineage_but_no_data(sam):
    sam.open(PRESS + "/authors")
    sam.shows("publishing contract", "pen_name", "domain", "You may only browse this")
    sam.follow("Lineage")
    sam.shows("contracts_system", "payouts")
    for tab in ["Sample data", "History"]:
        sam.follow(tab)
        sam.shows("User does not have USE CATALOG", "GRANT SELECT ON TABLE press.royalties.authors")
    sam.open(PRESS + "/totals?tab=details")
    assert "sum(owed)" not in sam.page.content()


def test_no_page_shows_a_restricted_user_what_they_may_not_see(sam):
    pages = list(sam.crawl())
    assert len(pages) > 150
    assert [address for address, status, html in pages if "secret" in html or "marsh@" in html or status >= 500] == []
    for search in ["secret", "type:catalog", "tag:domain", "certificationStatus:certified"]:
        sam.open(f"/search?q={search}")
        assert "secret_" not in sam.page.content()


def test_a_hidden_name_looks_the_same_whether_or_not_it_exists(sam):
    for address in ["/explore/table/bookshop/secret_schema/{}", "/parts/tree/schema/secret_catalog/{}"]:
        hidden, missing = (sam.page.request.get(address.format(name)) for name in ["secret_table", "no_such_one"])
        assert hidden.status == missing.status
        assert hidden.text().replace("secret_table", "no_such_one") == missing.text()


def test_every_link_of_the_admin_leads_to_a_page(admin):
    pages = list(admin.crawl())
    assert len(pages) > 300
    assert [(address, status) for address, status, _ in pages if status != 200] == []


def test_the_lineage_graph_expands_traces_pans_and_zooms(admin):
    admin.open(PRESS + "/payouts?tab=lineage")
    graph, titles = admin.main.locator(".graph > svg"), admin.main.locator("text.title")
    assert sorted(titles.all_text_contents()) == ["<demo>", "<demo>", "authors", "books", "payouts", "totals"]
    admin.follow("Show more lineage of press.royalties.totals")
    expect(titles.filter(has_text="royalty_dashboard")).to_have_count(1)
    admin.follow("Trace press.royalties.totals.owed")
    assert sorted(admin.main.locator(".column.traced text").all_text_contents()) == ["owed", "owed", "rate", "takings"]

    def view():
        return [float(number) for number in graph.get_attribute("viewBox").split()]

    start = view()
    admin.page.get_by_label("Zoom in").click()
    assert view()[2] < start[2]
    zoomed, box = view(), graph.bounding_box()
    is_background = "([x, y]) => document.elementFromPoint(x, y).matches('.graph > svg')"
    points = ([box["x"] + 50, box["y"] + down] for down in range(10, 300, 10))
    x, y = next(point for point in points if admin.page.evaluate(is_background, point))
    admin.page.mouse.move(x, y)
    admin.page.mouse.down()
    admin.page.mouse.move(x + 100, y)
    admin.page.mouse.up()
    assert view()[0] < zoomed[0]
    assert view()[2] == zoomed[2]


def test_lineage_hides_what_the_viewer_may_not_see(sam):
    sam.open(PRESS + "/books?tab=lineage&of=press.royalties.books&trace=title&open=")
    sam.shows("Something that you may not see")
    assert "secret" not in sam.page.content()


def test_any_graph_is_laid_out_without_overlaps(sign_in):
    """Cycles and edges in both directions included."""
    choose, script = random.Random(1), []
    for graph in range(25):
        count = choose.randrange(2, 14)
        script += [f"CREATE TABLE g{graph}_{number} (a INT)" for number in range(count)]
        edges = [(number, choose.randrange(number)) for number in range(1, count)]
        edges += [(choose.randrange(count), choose.randrange(count)) for _ in range(choose.randrange(2 * count))]
        script += [f"INSERT INTO g{graph}_{to} SELECT a FROM g{graph}_{source}" for source, to in edges]
    with Server("-c", ";".join(script)) as server:
        admin = sign_in(server)
        for graph in range(25):
            everything = "".join(f"&open=main.default.g{graph}_{number}" for number in range(14))
            assert admin.open(f"/explore/table/main/default/g{graph}_0?tab=lineage{everything}") == 200
            boxes = admin.page.eval_on_selector_all(".box", "all => all.map(box => box.getBoundingClientRect())")
            assert len(boxes) >= 2
            for number, one in enumerate(boxes):
                for other in boxes[:number]:
                    sides = [("right", "left"), ("bottom", "top")]
                    assert any(one[end] <= other[start] or other[end] <= one[start] for end, start in sides)


def test_search_takes_the_syntax_of_the_statement_and_filters(admin):
    admin.page.keyboard.press("/")
    admin.page.keyboard.type("revenue")
    admin.page.keyboard.press("Enter")
    hits = admin.main.locator(".hits a")
    expect(hits).to_have_text(["bookshop.sales.revenue", "bookshop.sales.revenue_old"])
    admin.page.get_by_label("Certification").select_option("deprecated")
    admin.press("Filter")
    expect(hits).to_have_text(["bookshop.sales.revenue_old"])
    admin.open("/search?q=colour:red")
    admin.shows("is not a search filter")
    admin.open("/search?q=nothing-has-this")
    admin.shows("Nothing matches")


def test_discover_has_domains_certified_objects_and_the_most_used(admin):
    for _ in range(5):
        admin.server.sql("SELECT * FROM bookshop.sales.subscribers")
    admin.open("/discover")
    sections = admin.main.locator(".cards")
    expect(sections.nth(1)).to_contain_text("press.royalties.payouts")
    expect(sections.nth(2).locator(".card").first).to_contain_text("bookshop.sales.subscribers")
    expect(sections.nth(2).get_by_label("Read 5 times")).to_have_count(1)
    admin.follow("authors")
    expect(admin.main.locator("tbody a")).to_have_text(["press.royalties.authors"])


def test_pages_fit_1024_pixels_in_light_and_dark(server, sign_in):
    for scheme, colour in [("light", "rgb(255, 255, 255)"), ("dark", "rgb(18, 24, 30)")]:
        admin = sign_in(server, color_scheme=scheme)
        tabs = [f"{SALES}/subscribers?tab={tab}" for tab in ["overview", "sample", "permissions", "lineage"]]
        tabs += ["/audit", "/audit/needs", "/audit/compare"]
        for address in ["/", "/discover", "/search", "/requests/1", "/changes", "/editor", "/principals", *tabs]:
            admin.open(address)
            assert admin.page.evaluate("[document.body, main].every(one => one.scrollWidth <= one.clientWidth)")
        expect(admin.main).to_have_css("background-color", colour)
        admin.page.get_by_label("Switch between light and dark").click()
        admin.page.reload()
        expect(admin.main).not_to_have_css("background-color", colour)

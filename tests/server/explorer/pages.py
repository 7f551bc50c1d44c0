"""A signed-in browser, with the few steps that many tests take."""

from playwright.sync_api import expect

SALES = "/explore/table/bookshop/sales"
PRESS = "/explore/table/press/royalties"
# Only the admin may see anything that is called `secret`.
DEMO_EXTRAS = """
CREATE CATALOG secret_catalog; CREATE SCHEMA bookshop.secret_schema;
CREATE TABLE bookshop.secret_schema.secret_table COMMENT 'secret words'
  AS SELECT title AS secret_column FROM press.royalties.books;
ALTER TABLE bookshop.secret_schema.secret_table
  SET TAGS ('domain' = 'finance', 'system.certification_status' = 'certified');
CREATE SHARE secret_share; CREATE STORAGE CREDENTIAL secret_credential;
"""


class Explorer:
    def __init__(self, browser, server, token, **options):
        self.server, self.problems = server, []
        options = {"viewport": {"width": 1024, "height": 768}} | options
        self.page = browser.new_context(base_url=server.url, **options).new_page()
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.problems.append(dialog.message), dialog.dismiss()))
        self.page.on("console", self.note_violation)
        self.page.on("request", self.note_other_host)
        self.page.goto(f"/?token={token}")
        self.main, self.dialog = self.page.locator("main"), self.page.locator("dialog")

    def note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.problems.append(message.text)

    def note_other_host(self, request):
        if not request.url.startswith(self.server.url):
            self.problems.append(request.url)

    def open(self, address):
        return self.page.goto(address).status

    def link(self, name):
        return self.main.get_by_role("link", name=name, exact=True)

    def press(self, name):
        """Presses a button of the open dialog, or else of the page, and waits for the next page."""
        scope = self.dialog if self.dialog.count() else self.page
        with self.page.expect_navigation():
            scope.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        with self.page.expect_navigation():
            self.link(name).first.click()

    def choose_in_menu(self, name):
        self.page.get_by_label("More actions").click()
        with self.page.expect_navigation():
            self.page.locator(".menu").get_by_text(name).click()

    def shows(self, *texts):
        for text in texts:
            expect(self.main).to_contain_text(text)

    def view_as(self, principal):
        self.page.get_by_role("link", name="View as").click()
        self.page.get_by_label("User, service principal or group").fill(principal)
        self.press("View as")

    def run(self, sql):
        self.open("/editor")
        self.page.get_by_label("SQL", exact=True).fill(sql)
        self.press("Run")

    def crawl(self, start="/", skip=("information_schema", "/system", "/samples", "/class.")):
        """Each page that links lead to, with its status and its HTML. It follows one link of each shape."""
        pending, seen = [start], {start}
        while pending:
            address = pending.pop()
            reply = self.page.request.get(address)
            html = reply.text()
            yield address, reply.status, html
            links = self.page.evaluate(
                """html => [...new DOMParser().parseFromString(html, 'text/html')
                    .querySelectorAll('a[href^="/"]:not([download]), [data-branch]')]
                    .map(one => one.getAttribute('href') ?? one.dataset.branch)""",
                html,
            )
            for link in links:
                path, _, query = link.partition("#")[0].partition("?")
                parameters = sorted({part.partition("=")[0] for part in query.split("&")} - {"open", "all", "who"})
                views = [part for part in query.split("&") if part.startswith(("tab=", "form=", "kind="))]
                shape = (path, *parameters, *views)
                if shape not in seen and not any(word in link for word in skip):
                    seen.add(shape)
                    pending.append(link)

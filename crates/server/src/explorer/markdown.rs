//! Comments as Markdown. Whoever may comment writes them, so nothing in one may run or load anything.

use std::sync::LazyLock;

use ammonia::{Builder, UrlRelative};
use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const LONGEST_SUMMARY: usize = 160;

static SANITIZER: LazyLock<Builder> = LazyLock::new(|| {
    let mut builder = Builder::default();
    builder.rm_tags(["img"]).url_schemes(["http", "https", "mailto"].into()).url_relative(UrlRelative::Deny);
    builder
});

fn parse(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
}

/// A comment as HTML. Its own HTML is shown as text, and an image becomes a link.
pub fn rendered(text: &str) -> Markup {
    let events = parse(text).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url, title, id })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        other => other,
    });
    let mut unsafe_html = String::new();
    pulldown_cmark::html::push_html(&mut unsafe_html, events);
    html! { div.markdown { (PreEscaped(SANITIZER.clean(&unsafe_html).to_string())) } }
}

/// The start of a comment's first paragraph as plain text, for a list.
pub fn summary(text: Option<&str>) -> String {
    let ends_block = |event: &Event| matches!(event, Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item));
    let mut plain = String::new();
    for event in parse(text.unwrap_or_default()).take_while(|event| !ends_block(event)) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => plain += &text,
            Event::SoftBreak | Event::HardBreak => plain.push(' '),
            _ => {}
        }
    }
    super::widgets::shortened(&plain, LONGEST_SUMMARY)
}

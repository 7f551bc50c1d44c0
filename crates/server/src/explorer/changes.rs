//! All that was done since the server started: as a script, and as the difference in access.

use lakeward_catalog::Audience;
use lakeward_review::{change_script, counted};
use lakeward_types::Result;
use maud::html;

use super::address::Address;
use super::impact::access_difference;
use super::layout::{self, Section};
use super::visit::{Visit, html_reply};
use super::widgets::{self, icon};
use crate::http::Reply;

/// The page shows the latest of these, and of this length each. The download has everything.
const MOST_SHOWN: usize = 200;
const LONGEST_SHOWN: usize = 2000;

pub fn show(visit: &mut Visit) -> Result<Reply> {
    let (changes, is_restricted) = (visit.session.changes()?, visit.session.audience()? != Audience::Unrestricted);
    let earlier = changes.len().saturating_sub(MOST_SHOWN);
    let contents = html! {
        header.page-header {
            h1 { "Changes" }
            @if !changes.is_empty() { div.actions { a.button.primary href="/changes.sql" download { (icon("download")) "Download the script" } } }
        }
        p.muted { "Everything that was done since the server started, in these pages or by a client." }
        div.halves {
            section {
                h2 { "Statements" }
                @if is_restricted { (widgets::note("You see only your own statements. The admin sees everyone's.")) }
                @if changes.is_empty() {
                    (widgets::empty("changes", "No changes yet", html! { "Grant a privilege, add a tag or edit a comment, and its SQL appears here." }))
                }
                @if earlier > 0 { (widgets::note(&format!("The download also has {}.", counted(earlier, "earlier statement")))) }
                ol.statements {
                    @for change in &changes[earlier..] {
                        li {
                            p.muted.small { bdi { (change.user) } " · " (widgets::time(change.at)) }
                            @if let Some(sql) = &change.sql { pre { (widgets::shortened(sql, LONGEST_SHOWN)) ";" } }
                            @if let Some(caveat) = &change.caveat { (widgets::note(caveat)) }
                        }
                    }
                }
            }
            section {
                h2 { "Who gained and lost access" }
                (widgets::deferred(&Address::new("/parts/changes"), "Comparing with the start…"))
            }
        }
    };
    Ok(layout::page(visit, Section::Other("/changes"), "Changes", contents))
}

pub fn script(visit: &mut Visit) -> Result<Reply> {
    let script = change_script(visit.session.changes()?.iter().map(|change| &**change));
    let reply = Reply::bytes("application/sql; charset=utf-8", script.into_bytes());
    Ok(reply.with_header("content-disposition", "attachment; filename=\"changes.sql\""))
}

pub fn access_part(visit: &mut Visit) -> Result<Reply> {
    let (start, now) = (visit.explorer.start.lock().fork(), visit.service.database.session().fork());
    access_difference(start, now, visit.session.audience()?).map(html_reply)
}

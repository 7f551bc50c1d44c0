//! Who gains and loses access between two states, as `lakeward diff` finds it.

use lakeward_catalog::Audience;
use lakeward_engine::Session;
use lakeward_review::SensitiveTags;
use lakeward_review::diff::{Diff, SnapshotPair};
use lakeward_types::Result;
use maud::{Markup, html};

use super::widgets;

const MOST_ROWS: usize = 500;

/// The difference between two copies of the database, as far as the audience may know of it.
pub fn access_difference(mut before: Session, mut after: Session, audience: Audience) -> Result<Markup> {
    let is_partly_known = after.snapshot().is_partly_known();
    let (pair, sensitive) = (SnapshotPair::sessions(&mut before, &mut after)?, SensitiveTags::with(&[]));
    let folded = Diff::of(&pair, &sensitive).for_audience(audience).folded();
    let rows = folded.rows.rows.iter().take(MOST_ROWS).filter_map(|row| <&[_; 6]>::try_from(&row[..]).ok());
    Ok(html! {
        @if audience != Audience::Unrestricted {
            (widgets::note("This covers only the objects whose grants you may list. Access to others may differ too."))
        }
        @if is_partly_known {
            (widgets::note("Parts of this metastore are only assumed. Revoking or dropping something that no script shows gets no line here: run `lakeward diff` on the script."))
        }
        p { strong { (folded.summary) } }
        ul.differences {
            @for [change, principal, privilege, kind, object, via] in rows {
                li {
                    span class={ "status " (change) } { (change) }
                    div {
                        strong { bdi { (principal) } } ": " (privilege) " on " (kind.to_string().to_lowercase()) " " code { (object) }
                        p.muted { (via) }
                    }
                }
            }
        }
        @if folded.rows.rows.len() > MOST_ROWS {
            (widgets::note(&format!("These are the first {MOST_ROWS}. `lakeward diff` lists them all.")))
        }
    })
}

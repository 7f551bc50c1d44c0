//! Writes the inventory as SQL. Each statement is parsed again and run before it is kept.

mod ast;
mod create;
mod definition;
mod deployment;
mod governance;
mod policy;
mod principals;
mod restrictions;
mod unknowns;
mod uses;
mod writer;

use lakeward_engine::Session;
use lakeward_review::{dump, gap_comments};

pub use self::deployment::{PlacedStatements, deploy};
use self::writer::Writer;
use super::gaps::Gaps;
use super::inventory::Inventory;

/// The SQL, and what was learnt while writing it.
pub struct WrittenScript {
    pub sql: String,
    pub statements: PlacedStatements,
    pub counts: Vec<(String, usize)>,
    pub gaps: Gaps,
    /// A session that has run the SQL.
    pub session: Session,
}

/// Writes the whole script, which runs in restore mode. `gaps` are those that reading the exports found.
pub fn write(
    inventory: &Inventory,
    logs: &super::read::logs::Logs,
    gaps: Gaps,
    keeps_statements: bool,
) -> WrittenScript {
    let mut writer = Writer { statements: keeps_statements.then(Vec::new), ..Writer::new(inventory, gaps) };
    writer.set_restore_mode(true);
    writer.section(Writer::write_principals);
    writer.section(Writer::write_objects);
    writer.section(Writer::write_policies);
    writer.section(Writer::write_governance);
    writer.section(Writer::write_unknowns);
    writer.section(Writer::write_restrictions);
    writer.section(|writer| writer.write_uses(logs));
    writer.set_restore_mode(false);

    let Writer { session, mut sql, statements, gaps, counts, .. } = writer;
    sql.insert_str(0, &format!("{}\n{}", dump::heading(), gap_list(&gaps)));
    WrittenScript {
        sql,
        statements: statements.unwrap_or_default(),
        counts: counts.into_iter().map(|(what, count)| (what.noun(), count)).collect(),
        gaps,
        session,
    }
}

/// The comments that list the gaps at the top of the SQL. They name no file or line, since that would make two imports
/// of the same metastore differ.
fn gap_list(gaps: &Gaps) -> String {
    let mut text = String::new();
    for (topic, subjects) in gaps.topics() {
        text += &gap_comments::topic_line(topic);
        text.extend(subjects.keys().map(|subject| gap_comments::subject_line(subject, gaps.digest(topic, subject))));
    }
    text
}

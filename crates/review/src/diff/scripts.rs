//! What the scripts of one side say that its metastore does not: the gains that comments allow, and what was not run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use lakeward_catalog::Origin;
use lakeward_engine::{Fact, Snapshot};
use lakeward_syntax::Source;

use super::both::{Both, Side};
use super::change::{AccessKind, Change, Direction, Explanation, Target};
use super::people::{People, Person};
use crate::directive::{Directive, GAIN};
use crate::gap::Gap;
use crate::gap_comments::read_gaps;

/// What comes before the name of a file that is read from the git revision that a diff starts from.
pub const BASE_PREFIX: &str = "base:";

/// Something whose effect on access is not in the metastore.
#[derive(Clone)]
struct Unanalysed {
    kind: &'static str,
    name: String,
    /// The text by which the two sides are compared. It does not include the file or line.
    content: String,
    why: String,
    origin: Origin,
    /// Whether its row has to give the origin, because the name does not.
    shows_origin: bool,
}

impl Unanalysed {
    fn statement(origin: Origin, content: &str, why: &str) -> Self {
        Self {
            kind: "STATEMENT",
            name: origin.to_string(),
            content: content.to_string(),
            why: why.to_string(),
            origin,
            shows_origin: false,
        }
    }
}

/// A statement with a comment that allows its gains.
#[derive(Clone)]
struct Allowance {
    origin: Origin,
    statement: String,
    reason: String,
}

/// A record of one side's scripts. The caller reports each statement and skipped cell to it, in order.
#[derive(Clone, Default)]
pub struct ScriptLog {
    unanalysed: Vec<Unanalysed>,
    allowances: Vec<Allowance>,
    /// The last statement that had no `allow gain` comment.
    last_without_allowance: Option<Origin>,
    /// The lines that have both an allowed statement and another one. Origins are lines, so the comment is ignored
    /// there.
    shared_lines: HashSet<Origin>,
    warnings: Vec<String>,
    /// The text of each statement that failed.
    failures: HashSet<String>,
    /// The scripts that are deployed, as opposed to those that describe a state.
    deployed: HashSet<Arc<str>>,
    /// The statements that ran as part of the deployment, each with its text and the values of its variables.
    pub(super) ran: Vec<(Origin, String)>,
    /// The file in which the last `USE` failed, unless one has succeeded since.
    failed_use: Option<Arc<str>>,
    /// Each [`Gap::analysed`], by subject.
    analysed: HashMap<String, String>,
}

impl ScriptLog {
    /// Records a statement that was run, with its comments.
    pub fn statement(&mut self, source: &Source) {
        let origin = Origin { file: source.file().clone(), line: source.position().line };
        let comments: Vec<_> = source.comments().collect();
        for (line, comments) in source.comments_by_line() {
            // A resource or a line of Python may stand for many statements, and its comment is used up by the first change.
            let text = if source.is_written() { source.text() } else { "" };
            self.read_allowance(&Origin { line, ..origin.clone() }, text, &comments);
        }
        let gaps = read_gaps(&comments);
        if !gaps.is_empty() {
            self.warnings.push(format!("{} is an import with gaps, which its first lines list", origin.file));
        }
        for (topic, (subject, digest)) in gaps {
            let (content, why) =
                (format!("{topic}\n{subject}\n{digest}"), format!("it is a gap of an import ({topic})"));
            self.unanalysed.push(Unanalysed {
                kind: "GAP",
                name: subject.to_string(),
                content,
                why,
                origin: origin.clone(),
                shows_origin: false,
            });
        }
    }

    /// Records a statement or a `%run` that failed.
    pub fn failed(&mut self, origin: Origin, text: &str) {
        self.failures.insert(text.to_string());
        self.unanalysed.push(Unanalysed::statement(origin, text, "it failed, so what it would do is not known"));
    }

    /// Each thing whose effect on access is not known: its name, and why not.
    pub fn unknowns(&self) -> impl Iterator<Item = (&str, &str)> {
        self.unanalysed.iter().map(|one| (one.name.as_str(), one.why.as_str()))
    }

    /// The text of each statement that failed.
    pub fn failures(&self) -> &HashSet<String> {
        &self.failures
    }

    /// Records that a statement is one that runs on a live metastore, where deleting it from its script undoes nothing.
    /// `content` is its text with the values of its variables.
    pub fn deployed(&mut self, source: &Source, content: &str, has_failed: bool) {
        let origin = Origin { file: source.file().clone(), line: source.position().line };
        self.deployed.extend((!source.is_generated()).then(|| origin.file.clone()));
        let words: Vec<_> = content.split_whitespace().take(2).map(str::to_uppercase).collect();
        if words.first().is_some_and(|word| word == "USE")
            && (has_failed || words.get(1).is_some_and(|word| word != "SCHEMA" && word != "DATABASE"))
        {
            self.failed_use = has_failed.then(|| origin.file.clone());
        } else if !has_failed && self.failed_use.as_ref() == Some(&origin.file) {
            self.unanalysed.push(Unanalysed::statement(
                origin.clone(),
                content,
                "a USE before it failed, so its names may mean other objects",
            ));
        }
        self.ran.extend((!has_failed).then(|| (origin, content.to_string())));
    }

    pub(super) fn is_deployed(&self, origin: Option<&Origin>) -> bool {
        origin.is_some_and(|origin| self.deployed.contains(&origin.file))
    }

    /// Records a part of the project that did not become statements.
    pub fn gap(&mut self, gap: &Gap) {
        self.analysed.extend(gap.analysed.clone().map(|text| (gap.subject.clone(), text)));
        self.unanalysed.push(Unanalysed {
            kind: "GAP",
            name: gap.subject.clone(),
            content: format!("{gap}\n{}", gap.content),
            why: format!("it was not analysed. {}", gap.topic),
            origin: gap.origin.clone(),
            shows_origin: true,
        });
    }

    /// Records a notebook cell that was not run.
    pub fn skipped(&mut self, origin: Origin, language: &str, code: &str, comments: &[String]) {
        self.read_allowance(&origin, code, &Vec::from_iter(comments.iter().map(String::as_str)));
        let (content, why) = (format!("{language}\n{code}"), format!("it is {language} code, which was not run"));
        self.unanalysed.push(Unanalysed { kind: "CELL", ..Unanalysed::statement(origin, &content, &why) });
    }

    /// Records a place where a notebook may take another course. `content` differs whenever that course may.
    pub fn unreached(&mut self, origin: Origin, content: &str, comments: &[String]) {
        if !comments.is_empty() {
            self.read_allowance(&origin, "", &Vec::from_iter(comments.iter().map(String::as_str)));
        }
        // It is named by its file, so that the two sides give one row even if the line has moved.
        let (name, why) = (origin.file.to_string(), "it may take another course on Databricks, which is not compared");
        let doubt = Unanalysed::statement(origin, content, why);
        self.unanalysed.push(Unanalysed { kind: "CELL", name, shows_origin: true, ..doubt });
    }

    fn read_allowance(&mut self, origin: &Origin, statement: &str, comments: &[&str]) {
        match comments.iter().filter_map(|comment| Directive::parse(comment)).find(Directive::allows_gain) {
            Some(Directive { reason, .. }) if reason.is_empty() => {
                self.warnings.push(format!("{origin}: `allow {GAIN}` has no effect without a reason after it"));
            }
            Some(Directive { reason, .. }) => {
                self.shared_lines.extend(self.last_without_allowance.clone().filter(|plain| plain == origin));
                return self.allowances.push(Allowance {
                    origin: origin.clone(),
                    statement: statement.to_string(),
                    reason,
                });
            }
            None => {}
        }
        self.shared_lines.extend(self.allowances.last().map(|last| last.origin.clone()).filter(|last| last == origin));
        self.last_without_allowance = Some(origin.clone());
    }

    /// Warnings about imports with gaps, and about `allow gain` comments that have no effect.
    pub fn warnings(&self) -> Vec<String> {
        let shared_lines = self.allowances.iter().filter(|allowance| self.shared_lines.contains(&allowance.origin));
        let shared_lines = shared_lines.map(|one| {
            format!("{}: `allow {GAIN}` has no effect on a line that has another statement too", one.origin)
        });
        self.warnings.iter().cloned().chain(shared_lines).collect()
    }
}

/// The reason for each statement of the after side whose gains are allowed. A comment that the before side has too was
/// written for an earlier change, so it is ignored, even if its statement has been edited since.
pub fn allowances(logs: Both<&ScriptLog>) -> HashMap<&Origin, &str> {
    let key = |one: &Allowance| (one.statement.clone(), one.reason.clone());
    let keys = logs.map(|log| HashSet::<_>::from_iter(log.allowances.iter().map(key)));
    let spent: HashSet<_> = keys.before.difference(&keys.after).map(|(_, reason)| reason).collect();
    let is_new = |one: &&Allowance| {
        !keys.before.contains(&key(one))
            && !spent.contains(&one.reason)
            && !logs.after.shared_lines.contains(&one.origin)
    };
    logs.after.allowances.iter().filter(is_new).map(|one| (&one.origin, one.reason.as_str())).collect()
}

/// The row for something whose effect on access is not known. `cause` is the statement whose comment can allow it.
pub fn unknown_change(kind: &'static str, name: &str, text: String, cause: Option<&Origin>) -> Change {
    let (people, target) = (People::from_iter([Person::UNKNOWN]), Target::Other(kind, name.into()));
    Change::new(Direction::Changed, people, AccessKind::Unknown, target, Explanation::text(text, [cause]))
}

/// The blocks and calls that may take another course on Databricks.
fn doubtful_blocks(snapshot: &Snapshot) -> impl Iterator<Item = Unanalysed> {
    snapshot.facts().iter().filter_map(|(origin, fact)| {
        let Fact::Unanalysed { why, code } = fact else { return None };
        Some(Unanalysed::statement(origin.clone(), code, why))
    })
}

/// A change for each skipped cell, failed statement, doubtful block or import gap that only one side has. One that only
/// moved is ignored.
pub fn unanalysed(logs: Both<&ScriptLog>, snapshots: Both<&Snapshot>) -> Vec<Change> {
    let all = Both::from_fn(|side| {
        let is_seen_elsewhere =
            |one: &Unanalysed| logs.before.analysed.get(&one.name) != logs.after.analysed.get(&one.name);
        Vec::from_iter(
            logs[side]
                .unanalysed
                .iter()
                .filter(|one| !is_seen_elsewhere(one))
                .cloned()
                .chain(doubtful_blocks(snapshots[side])),
        )
    });
    let mut found = BTreeMap::new();
    for side in [Side::After, Side::Before] {
        let mut others = HashMap::<_, usize>::new();
        all[side.other()].iter().for_each(|one| *others.entry(&one.content).or_default() += 1);
        for one in &all[side] {
            match others.get_mut(&one.content).filter(|count| **count > 0) {
                Some(count) => *count -= 1,
                None => drop(
                    found.entry((one.kind, one.name.trim_start_matches(BASE_PREFIX), &one.why)).or_insert((side, one)),
                ),
            }
        }
    }
    let change = |(side, one): (Side, &Unanalysed)| {
        let when = if side == Side::After { "new or edited" } else { "gone or edited" };
        let text = format!(
            "{when}, and {}{}",
            one.why,
            crate::wording::origin_suffix(Some(&one.origin).filter(|_| one.shows_origin))
        );
        unknown_change(one.kind, &one.name, text, Some(&one.origin).filter(|_| side == Side::After))
    };
    found.into_values().map(change).collect()
}

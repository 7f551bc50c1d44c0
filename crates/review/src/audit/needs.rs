//! The fewest grants under which a job runs.
//!
//! 1. The job runs on a copy of the database, where each statement is lent the rights that it lacks.
//! 2. A right that a later one may have made needless is left out, and stays out if the job then lacks nothing.
//! 3. The job runs once more after the script itself, to prove it.

use std::sync::Arc;

use lakeward_catalog::{Check, Metastore, Right, SecurableId};
use lakeward_engine::typed::{LackedRight, RightsLender};
use lakeward_engine::{MetastoreSnapshot, Session};
use lakeward_syntax::ast::{Statement, Verb};

use super::breakage::repair;
use super::script::{Permission, Script, transfer};
use super::section::shown_name;
use crate::wording::counted;

/// Which time the job is being run. Only the first run's errors are news to the user.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JobRun {
    First,
    Repeat,
}

/// What a job lacks.
pub struct Needs {
    pub script: Script,
    /// Whether the job runs to its end after the script.
    pub is_enough: bool,
}

/// One run of the job.
struct Trial {
    has_finished: bool,
    lacked: Vec<LackedRight>,
    metastore: MetastoreSnapshot,
}

/// A right that the job lacked, with the statement that gives it. No statement gives a role.
struct Need {
    lacked: LackedRight,
    statement: Option<Statement>,
}

impl Needs {
    /// Finds what a job lacks when it runs in a copy of this session. `run_job` returns whether it ran to its end, and
    /// is called several times.
    pub fn of<E>(start: &Session, mut run_job: impl FnMut(&mut Session, JobRun) -> Result<bool, E>) -> Result<Self, E> {
        let mut try_after = |needs: &[&Need], run| {
            let mut session = start.fork();
            let is_prepared = session.restore(needs.iter().filter_map(|need| need.statement.as_ref())).is_ok();
            let lender = Arc::new(RightsLender::new(&start.metastore()));
            session.database().lend_rights(lender.clone());
            let has_finished = is_prepared && run_job(&mut session, run)?;
            Ok(Trial { has_finished, lacked: lender.lacked(), metastore: session.metastore() })
        };
        let (first, before) = (try_after(&[], JobRun::First)?, start.metastore());
        let all = distinct_needs(&before, &first);
        let mut kept = Vec::from_iter(&all);
        let mut is_proved = first.has_finished && all.iter().all(|need| need.statement.is_none());
        if first.has_finished {
            let mut suffices = |needs: &[&Need]| {
                let trial = try_after(needs, JobRun::Repeat)?;
                Ok(trial.has_finished && trial.lacked.iter().all(|one| matches!(one.given.right, Right::Role(_))))
            };
            for need in all.iter().filter(|need| may_be_needless(&first.metastore, &need.lacked)) {
                let others = Vec::from_iter(kept.iter().copied().filter(|other| !std::ptr::eq(*other, need)));
                if suffices(&others)? {
                    (kept, is_proved) = (others, true);
                }
            }
            is_proved = is_proved || suffices(&kept)?;
        }
        let is_enough = is_proved && kept.iter().all(|need| need.statement.is_some());
        let mut script = Script::default();
        script.comment(&summary(start.user(), &kept, &first, is_proved));
        for (at, need) in kept.iter().enumerate() {
            let [text, previous] =
                [Some(at), at.checked_sub(1)].map(|at| Some(reason(&before, &first.metastore, &kept[at?].lacked)));
            text.filter(|text| previous.as_ref() != Some(text)).inspect(|text| script.paragraph(text));
            need.statement.iter().for_each(|statement| script.statement(statement));
        }
        // A view or a share that the job takes over reads with the rights of its new owner from then on.
        let taken_over = kept.iter().map(|need| &need.lacked.given).filter(|given| given.right == Right::Ownership);
        let new_owners = Vec::from_iter(taken_over.map(|given| given.principal));
        if !new_owners.is_empty() {
            let may_gain = |who| new_owners.contains(&who) && before.directory.all().any(|known| known == who);
            repair(&before, &mut Metastore::clone(&first.metastore), may_gain, &mut script);
        }
        Ok(Self { script, is_enough })
    }
}

/// The metastore in which an object has the name that it has before the job. The job may have assumed it.
fn naming<'m>(before: &'m Metastore, after: &'m Metastore, id: SecurableId) -> &'m Metastore {
    if id < before.next_id() && !after[id].assumed { before } else { after }
}

fn distinct_needs(before: &Metastore, trial: &Trial) -> Vec<Need> {
    let (after, mut needs) = (&*trial.metastore, Vec::<Need>::new());
    for lacked in &trial.lacked {
        let Check { principal, ref right, on, .. } = lacked.given;
        let is_same = |other: &LackedRight| {
            (other.given.principal, &other.given.right, other.given.on) == (principal, right, on)
                && (!matches!(right, Right::Role(_)) || other.origin == lacked.origin)
        };
        if needs.iter().any(|need| is_same(&need.lacked)) {
            continue;
        }
        // The principal may have been assumed or created by the job, so its name always comes from the end.
        let mut named = naming(before, after, on).clone();
        named.directory = after.directory.clone();
        let statement = match *right {
            Right::Privilege(privilege) => Some(Permission { on, principal, privilege }.statement(Verb::Grant, &named)),
            Right::Ownership => Some(transfer(&named, on, &after.directory[principal].name)),
            Right::Role(_) | Right::Obstacle(_) => None,
        };
        needs.push(Need { lacked: lacked.clone(), statement });
    }
    needs
}

/// Whether the statement that lacked a right might run without it, given all the others. It saves running the job again
/// for each right.
fn may_be_needless(at_end: &Metastore, LackedRight { given, wanted: (who, action, on), .. }: &LackedRight) -> bool {
    let Right::Privilege(privilege) = given.right else { return given.right == Right::Ownership };
    let mut without = at_end.clone();
    without[given.on].revoke(given.principal, privilege);
    // If the job has changed the object so that the statement would now be refused anyway, nothing can be told here.
    without.allows(*who, *action, *on) || !at_end.allows(*who, *action, *on)
}

fn summary(user: &str, needs: &[&Need], first: &Trial, is_proved: bool) -> String {
    let statements = counted(needs.iter().filter(|need| need.statement.is_some()).count(), "statement");
    match (first.has_finished, is_proved) {
        (false, _) => {
            "The job failed for a reason that no grant would fix, so this covers only what ran before that.".into()
        }
        (_, false) => "The job lacked these rights, but does not run when they are granted beforehand. It may drop or \
                       revoke what it needs later."
            .into(),
        _ if needs.is_empty() => format!("{user} can run the job already, and needs no grant."),
        _ if needs.iter().any(|need| need.statement.is_none()) => {
            format!("{user} cannot run the job, because part of it takes an admin. The rest needs {statements}.")
        }
        _ => format!("{user} can run the job after {statements}, which an owner or an admin must run."),
    }
}

/// The comment above a statement: the line that needs it, and anything unusual.
fn reason(before: &Metastore, after: &Metastore, LackedRight { given, wanted, origin }: &LackedRight) -> String {
    let mut text = origin.as_ref().map_or_else(|| "The job".to_string(), ToString::to_string);
    let named = naming(before, after, given.on);
    if let Some(user) = given.through {
        let (object, owner) = (after.sql_object(user), shown_name(after, given.principal));
        text += &format!(" uses {object}, which reads with the rights of {owner}");
    }
    match given.right {
        Right::Role(role) => text + &format!(": only {} will do, and no grant.", with_article(role.name())),
        Right::Ownership => {
            let owner = named.principal_name(named[given.on].owner);
            text + &format!(": only the owner may do this, and no grant will do. This takes the object from {owner}.")
        }
        Right::Privilege(privilege)
            if given.through.is_none()
                && given.on != wanted.2
                && !named[given.on].own_privileges().contains(privilege) =>
        {
            text + &format!(" needs it on {}, which does not exist before the job.", after.sql_object(wanted.2))
        }
        _ => text,
    }
}

fn with_article(role: &str) -> String {
    format!("{} {role}", if role.starts_with('a') { "an" } else { "a" })
}

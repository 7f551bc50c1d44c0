//! The database that sessions share.
//!
//! A statement takes a [`Published`] state and works on that alone, so it sees no change that is made while it runs.
//! A read holds no lock meanwhile. Writes run one at a time: each changes a copy, which shares nearly all its memory
//! with the original, and then publishes it.

use std::sync::Arc;
use std::time::Duration;

use crate::language_model::LanguageModel;
use crate::lending::RightsLender;
use chrono::TimeDelta;
use lakeward_catalog::journal::Transactional;
use lakeward_catalog::records::Extent;
use lakeward_query::{QueryRunner, QueryRuntime};
use lakeward_types::{Result, Timestamp};
use parking_lot::{Mutex, MutexGuard};

use crate::bootstrap;
use crate::rows::FilePath;
use crate::state::{Activity, Events, Folder, Mounts, State};
use crate::store::{self, RecordSource, Store};

/// How often a write that is waiting for the write lock checks whether it was canceled.
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Where a database gets the time.
#[derive(Clone, Copy, Debug)]
pub enum Clock {
    /// Starts at this time, and advances by one second for each statement.
    Pinned(Timestamp),
    /// Calls the function before each statement.
    Live(fn() -> Timestamp),
}

impl Clock {
    fn read(self) -> Timestamp {
        match self {
            Self::Pinned(start) => start,
            Self::Live(read) => read(),
        }
    }
}

/// A metastore with its tables' rows, its audit log, its lineage and its clock. Any number of sessions can use it, from
/// any threads. A clone is another handle to the same database.
#[derive(Clone)]
pub struct Database(Arc<Shared>);

struct Shared {
    clock: Clock,
    runtime: QueryRuntime,
    /// It stays locked from saving a statement to publishing it, so that both happen in the same order.
    destination: Mutex<Destination>,
    /// This is locked only briefly, to read or replace the value.
    published: Mutex<Published>,
    /// Held by the one session that is writing.
    write_lock: Mutex<()>,
}

/// Where the changes and events of statements go, besides being published.
enum Destination {
    Nowhere,
    Store(Box<dyn Store>),
    /// The database is the draft of an [atomic request](Database::atomically). Its changes stay uncommitted, and its
    /// events are collected here.
    Draft(Events),
}

/// The latest state of a database.
#[derive(Clone)]
pub(crate) struct Published {
    pub state: Arc<State>,
    pub activity: Arc<Activity>,
    pub mounts: Mounts,
    pub model: Option<Arc<dyn LanguageModel>>,
    pub lender: Option<Arc<RightsLender>>,
    /// The time of the last write.
    pub last_write: Timestamp,
    /// How many seconds statements have added to a pinned clock.
    ticks: i64,
    session_count: i64,
}

impl Published {
    fn new(state: State, activity: Activity, last_write: Timestamp) -> Self {
        let (state, activity, mounts) = (Arc::new(state), Arc::new(activity), Mounts::default());
        Self { state, activity, mounts, model: None, lender: None, last_write, ticks: 0, session_count: 0 }
    }

    /// The time for a statement that read the clock and then took this state. It is never before the last write, so
    /// that a table's versions are in order of time.
    pub fn time_at(&self, clock_reading: Timestamp) -> Timestamp {
        (clock_reading + self.state.clock_offset.value).max(self.last_write)
    }
}

/// Proof that a session holds the database's write lock.
pub(crate) type WriteLockGuard<'a> = MutexGuard<'a, ()>;

/// A write that has succeeded, for [`Database::publish`].
pub(crate) struct Written {
    /// The changed copy, which is not yet committed. None if the published state itself was changed.
    state: Option<Arc<State>>,
    at: Timestamp,
}

/// Rolls back any uncommitted changes when it is dropped, including during a panic.
struct RollbackGuard<'a>(&'a mut State);

impl RollbackGuard<'_> {
    fn commit(self) {
        self.0.commit();
        // Nothing is left to roll back.
        std::mem::forget(self);
    }
}

impl Drop for RollbackGuard<'_> {
    fn drop(&mut self) {
        self.0.roll_back();
    }
}

impl Database {
    /// A fresh metastore, with the catalogs that a new workspace has.
    pub fn new(clock: Clock) -> Self {
        let state = State::new(bootstrap::initial_metastore(clock.read()));
        Self::starting_from(Published::new(state, Activity::default(), Timestamp::MIN), clock, Destination::Nowhere)
    }

    /// The database that a store holds. Its changes are saved only after [`Self::keep_in`].
    #[doc(hidden)]
    pub fn load(clock: Clock, source: &dyn RecordSource) -> Result<Self> {
        let (state, activity, last_write) = store::load(source, clock.read())?;
        Ok(Self::starting_from(Published::new(state, activity, last_write), clock, Destination::Nowhere))
    }

    /// Saves every later statement in a store, before any session sees its effects. With [`Extent::Everything`] the
    /// store must be empty, and first gets all that the database holds now. With [`Extent::Changes`] the database must
    /// just have been loaded from it.
    #[doc(hidden)]
    pub fn keep_in(&self, mut store: Box<dyn Store>, extent: Extent) -> Result<()> {
        let (_write_lock, mut destination) = (self.0.write_lock.lock(), self.0.destination.lock());
        let mut latest = self.latest();
        store.save(&store::first_records(&latest, extent)?)?;
        Arc::make_mut(&mut latest.state).commit();
        self.0.published.lock().state = latest.state;
        *destination = Destination::Store(store);
        Ok(())
    }

    fn starting_from(published: Published, clock: Clock, destination: Destination) -> Self {
        let (published, destination) = (Mutex::new(published), Mutex::new(destination));
        let (runtime, write_lock) = (QueryRuntime::default(), Mutex::default());
        Self(Arc::new(Shared { clock, runtime, destination, published, write_lock }))
    }

    /// A separate database that starts in the state of this one. It has no store.
    pub(crate) fn fork(&self) -> Self {
        Self::starting_from(self.latest(), self.0.clock, Destination::Nowhere)
    }

    /// Mounts a folder at a cloud URL or a `/Volumes/...` path. Reading it needs the privileges that govern that path.
    pub fn mount(&self, url: &str, folder: impl Folder + Send + Sync + 'static) -> Result<()> {
        let path = FilePath::parse(url)?.to_string();
        self.0.published.lock().mounts.add(path, Arc::new(folder));
        Ok(())
    }

    /// Sets the model that `DRAFT COMMENTS` asks.
    #[doc(hidden)]
    pub fn set_model(&self, model: impl LanguageModel + 'static) {
        self.0.published.lock().model = Some(Arc::new(model));
    }

    /// The name of that model, if one is set.
    #[doc(hidden)]
    pub fn model_name(&self) -> Option<String> {
        self.0.published.lock().model.as_ref().map(|model| model.name().to_string())
    }

    /// From now on, every statement is given the rights that it lacks. It is only for a copy that will be thrown away.
    #[doc(hidden)]
    pub fn lend_rights(&self, lender: Arc<RightsLender>) {
        self.0.published.lock().lender = Some(lender);
    }

    /// Logs every later change, for `SHOW CHANGES`.
    #[doc(hidden)]
    pub fn log_changes(&self) {
        Arc::make_mut(&mut self.0.published.lock().activity).changes.get_or_insert_default();
    }

    /// A handle to the query runtime that all sessions share.
    pub(crate) fn runtime(&self) -> QueryRuntime {
        self.0.runtime.clone()
    }

    /// A query runner for a new session. It has its own random seed, which under a pinned clock depends only on how
    /// many sessions came before it.
    pub(crate) fn new_runner(&self) -> QueryRunner {
        let start = match self.0.clock {
            Clock::Pinned(_) => 0,
            Clock::Live(read) => read().and_utc().timestamp_micros().wrapping_mul(0x2545_F491_4F6C_DD1D),
        };
        let mut published = self.0.published.lock();
        published.session_count += 1;
        QueryRunner::new(self.runtime(), start.wrapping_add((published.session_count - 1) << 32))
    }

    /// The most recently published state.
    pub(crate) fn latest(&self) -> Published {
        self.0.published.lock().clone()
    }

    /// What the clock shows, for [`Published::time_at`].
    pub(crate) fn read_clock(&self) -> Timestamp {
        self.0.clock.read() + TimeDelta::seconds(self.0.published.lock().ticks)
    }

    /// Reads the clock at the start of a statement, and advances it if it is pinned.
    pub(crate) fn tick(&self) -> Timestamp {
        let Clock::Pinned(start) = self.0.clock else { return self.0.clock.read() };
        let mut published = self.0.published.lock();
        published.ticks += 1;
        start + TimeDelta::seconds(published.ticks - 1)
    }

    /// Takes the write lock, waiting for any other writer. It fails if the statement is canceled while it waits.
    pub(crate) fn lock_for_write(&self, runner: &QueryRunner) -> Result<WriteLockGuard<'_>> {
        loop {
            // Waiting reads the system's clock, so it is done only if the lock is taken.
            match self.0.write_lock.try_lock().or_else(|| self.0.write_lock.try_lock_for(CANCEL_CHECK_INTERVAL)) {
                Some(write_lock) => return Ok(write_lock),
                None => runner.check_cancel()?,
            }
        }
    }

    /// Whether nothing was written since this state was taken.
    pub(crate) fn is_latest(&self, state: &Arc<State>) -> bool {
        Arc::ptr_eq(&self.0.published.lock().state, state)
    }

    /// Applies a change, or leaves no trace of it if it fails. This is the only place where shared state changes.
    pub(crate) fn write<T>(
        &self,
        _write_lock: &WriteLockGuard,
        now: Timestamp,
        change: impl FnOnce(&mut State) -> Result<T>,
    ) -> Result<(T, Written)> {
        let apply = |state: &mut State| {
            let offset = state.clock_offset.value;
            state.expire(now);
            let result = change(state)?;
            // The statement may have advanced the clock, or dropped a table that cannot be recovered.
            state.expire(now + (state.clock_offset.value - offset));
            Ok(result)
        };
        // If this is the only handle, no reader can be blocked. The state is then changed in place, which saves copying
        // it for each statement of a script.
        if Arc::strong_count(&self.0) == 1 && matches!(*self.0.destination.lock(), Destination::Nowhere) {
            let mut published = self.0.published.lock();
            let guard = RollbackGuard(Arc::make_mut(&mut published.state));
            let result = apply(guard.0)?;
            guard.commit();
            return Ok((result, Written { state: None, at: now }));
        }
        let mut copy = self.latest().state;
        apply(Arc::make_mut(&mut copy)).map(|result| (result, Written { state: Some(copy), at: now }))
    }

    /// Ends a statement: every later statement sees its write, if it made one, and its events. If there is a store and
    /// it cannot save them, they are discarded, and the statement fails.
    pub(crate) fn publish(&self, mut write: Option<Written>, mut events: Events) -> Result<()> {
        if write.is_none() && events.is_empty() {
            return Ok(());
        }
        let mut destination = self.0.destination.lock();
        let copy = write.as_mut().and_then(|write| Some((write.state.as_mut()?, write.at)));
        match &mut *destination {
            Destination::Nowhere => {}
            Destination::Store(store) => {
                let changed = copy.as_ref().map(|(state, at)| (&***state, *at));
                store.save(&store::changed_records(&self.latest(), changed, &events)?)?;
            }
            Destination::Draft(collected) => collected.extend(std::mem::take(&mut events)),
        }
        if let Some((state, _)) = copy.filter(|_| !matches!(*destination, Destination::Draft(_))) {
            Arc::make_mut(state).commit();
        }
        let mut published = self.0.published.lock();
        if let Some(Written { state, at }) = &mut write {
            // The old state is freed after the lock is released.
            state.iter_mut().for_each(|state| std::mem::swap(&mut published.state, state));
            published.last_write = *at;
        }
        if !events.is_empty() {
            Arc::make_mut(&mut published.activity).append(events);
        }
        Ok(())
    }

    /// Lets `work` run statements on a draft of the database, and then publishes all their changes at once. If it
    /// fails, nothing changes, and they are all audited as failed. Other writers wait meanwhile.
    pub(crate) fn atomically<T>(
        &self,
        _write_lock: &WriteLockGuard,
        work: impl FnOnce(Self) -> Result<T>,
    ) -> Result<T> {
        let before = self.latest();
        let (state_before, ticks_before) = (before.state.clone(), before.ticks);
        let draft = Self(Arc::new(Shared {
            clock: self.0.clock,
            runtime: self.runtime(),
            destination: Mutex::new(Destination::Draft(Events::default())),
            published: Mutex::new(before),
            write_lock: Mutex::default(),
        }));
        let result = work(draft.clone());
        let Published { state, last_write, ticks, .. } = draft.latest();
        let mut events = match &mut *draft.0.destination.lock() {
            Destination::Draft(collected) => std::mem::take(collected),
            Destination::Nowhere | Destination::Store(_) => Events::default(),
        };
        drop(draft);
        self.0.published.lock().ticks += ticks - ticks_before;
        if let Err(error) = &result {
            events.mark_failed(error);
        }
        let has_changed = result.is_ok() && !Arc::ptr_eq(&state, &state_before);
        let published = self.publish(has_changed.then_some(Written { state: Some(state), at: last_write }), events);
        result.and_then(|value| published.map(|()| value))
    }
}

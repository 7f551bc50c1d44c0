//! A Unity Catalog metastore and its rules. It parses nothing, does no I/O and holds no rows.
//!
//! Follow the question "may Ann read `shop.core.orders`?":
//!
//! 1. The [`Directory`] knows Ann and, cached, every group that she is in.
//! 2. The [`Metastore`] is a tree of [`Securable`]s. Each has a [`Kind`], an owner and [`Grant`]s.
//! 3. [`Metastore::allows`] takes the [`Action`] apart into rights: `USE CATALOG`, `USE SCHEMA`, `SELECT`. For each
//!    it looks for one route: a grant on the object or above it, ownership, or an admin's role.
//! 4. [`Metastore::decide`] runs the same rule and keeps each [`Check`], from which come the refusal, the reasons
//!    and the `GRANT`s that would fix it.

mod access;
mod attachment;
mod built_in;
mod chunked;
pub mod class;
mod columns;
mod full_name;
mod identity;
pub mod journal;
mod kind;
mod managed_paths;
mod metastore;
mod path_index;
mod pipeline;
mod policy;
mod principal;
mod privilege;
mod protection;
mod quota;
pub mod records;
mod restrictions;
mod routine;
mod securable;
mod securable_id;
mod share;
mod stamp;
mod storage;
mod table;
mod tag;

pub use access::{Access, Action, Audience, Check, Decision, Holder, Right, Role, Route};
pub use attachment::{Argument, Attachment};
pub use built_in::BuiltInDefinition;
pub use chunked::ChunkedVec;
pub use columns::{Column, ColumnRef, Columns, Fill};
pub use full_name::FullName;
pub use kind::{Kind, Namespace};
pub use metastore::{Dropped, Metastore};
pub use pipeline::{Expectation, Flow, Pipeline};
pub use policy::{Condition, Effect, Policy};
pub use principal::{Directory, Membership, Principal, PrincipalId, PrincipalKind};
pub use privilege::{Privilege, PrivilegeSet};
pub use protection::{Protection, Protections};
pub use restrictions::{Binding, RemoteSource, Restrictions, Workspace};
pub use routine::{Function, Language, Parameter, Procedure, Returns};
pub use securable::{Details, Grant, Realm, Securable, Settings};
pub use securable_id::{SecurableId, seeded_uuid};
pub use share::{Share, SharedObject};
pub use stamp::{Origin, Stamp};
pub use storage::{Storage, StoragePath, StorageUse};
pub use table::{Clustering, Constraint, ConstraintRule, Definition, Dependency, Table};
pub use tag::{AllowedValues, Tag, Tags};

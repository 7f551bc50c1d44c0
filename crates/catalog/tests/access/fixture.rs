//! A metastore with one object of each kind, and a few words for changing it.
//!
//! `keeper` owns everything. The questions are about `ann`, who is in `team`, which is in `dept`.

use std::sync::Arc;

use lakeward_catalog::Kind::*;
use lakeward_catalog::{
    Action, AllowedValues, Attachment, Binding, Condition, Decision, Definition, Dependency, Details, Effect, Kind,
    Language, Metastore, Origin, Policy, PrincipalId, PrincipalKind, Privilege, PrivilegeSet, Realm, RemoteSource,
    Restrictions, Returns, SecurableId, SharedObject, Stamp, Workspace,
};
use lakeward_types::DataType;

/// Parent, kind and name. No two have the same name.
const OBJECTS: &[(&str, Kind, &str)] = &[
    ("metastore", Catalog, "c"),
    ("c", Schema, "s"),
    ("s", Table, "t"),
    ("s", Table, "t2"),
    ("s", View, "v"),
    ("s", View, "v2"),
    ("s", MaterializedView, "mv"),
    ("s", Function, "f"),
    ("s", Model, "model"),
    ("s", Volume, "volume"),
    ("metastore", StorageCredential, "credential"),
    ("metastore", ExternalLocation, "location"),
    ("metastore", Connection, "connection"),
    ("metastore", ExternalMetadata, "metadata"),
    ("metastore", Share, "share"),
    ("metastore", Recipient, "recipient"),
    ("account", GovernedTag, "pii"),
    ("metastore", Catalog, "hive"),
    ("hive", Schema, "hs"),
    ("hs", Table, "ht"),
    ("hs", View, "hv"),
    ("hs", View, "hv2"),
    ("hs", Function, "hf"),
    ("metastore", Catalog, "system"),
    ("system", Schema, "access"),
    ("access", Table, "audit"),
    ("c", Schema, "information_schema"),
    ("information_schema", Table, "tables"),
    ("metastore", Catalog, "samples"),
    ("samples", Schema, "taxi"),
    ("taxi", Table, "trips"),
];

pub struct Fixture {
    pub metastore: Metastore,
    names: Vec<(String, SecurableId)>,
}

fn stamp(by: Option<PrincipalId>) -> Stamp {
    Stamp { by, at: Default::default(), origin: Some(Origin { file: "setup.sql".into(), line: 7 }) }
}

fn definition(dependencies: Vec<Dependency>) -> Definition {
    let (text, catalog, schema, outputs) = Default::default();
    Definition {
        text,
        catalog,
        schema,
        dependencies,
        outputs,
        incomplete: false,
        origin: None,
        schema_mode: Default::default(),
        metrics: None,
        pipeline: None,
    }
}

impl Fixture {
    /// The fixture after these changes, which `;` separates.
    pub fn after(changes: &str) -> Self {
        let names = ["metastore", "account", "any_file", "anonymous"].map(String::from);
        let names = names.into_iter().zip(Metastore::ROOTS).collect();
        let mut this = Self { metastore: Metastore::new(Default::default()), names };
        for (names, kind) in [("ann bob keeper", PrincipalKind::User), ("team dept", PrincipalKind::Group)] {
            names.split(' ').for_each(|name| _ = this.metastore.directory.create(name, kind).unwrap());
        }
        OBJECTS.iter().for_each(|(parent, kind, name)| this.add(parent, *kind, name));
        let (location, credential) = (this.id("location"), this.id("credential"));
        this.metastore[location].details = Details::Location { credential };
        let changes = ["ann joins team", "team joins dept"].into_iter().chain(changes.split(';'));
        changes.for_each(|change| this.change(change));
        this
    }

    pub fn add(&mut self, parent: &str, kind: Kind, name: &str) {
        let id = self.metastore.create(self.id(parent), kind, name, &stamp(Some(self.who("keeper"))));
        self.names.push((name.into(), id));
        let object = &mut self.metastore[id];
        object.realm = match name {
            "hive" => Realm::Legacy,
            "system" => Realm::System,
            "information_schema" => Realm::Open,
            "samples" => Realm::Samples,
            _ => object.realm,
        };
        object.owner = object.owner.filter(|_| !object.realm.is_built_in() && name != "hive");
        match kind {
            GovernedTag => object.details = Details::GovernedTag(AllowedValues::new(&[]).unwrap()),
            Share => object.details = Details::Share(Box::default()),
            Table => object.details = Details::Table(Arc::default()),
            View | MaterializedView | Function => self.define(id, &[]),
            _ => {}
        }
    }

    pub fn id(&self, name: &str) -> SecurableId {
        self.names.iter().find(|(known, _)| known == name).unwrap_or_else(|| panic!("no object {name}")).1
    }

    pub fn name(&self, id: SecurableId) -> &str {
        &self.names.iter().find(|(_, known)| *known == id).unwrap().0
    }

    pub fn who(&self, name: &str) -> PrincipalId {
        let name = match name {
            "admin" => "admin@example.com",
            "everyone" => "account users",
            name => name,
        };
        self.metastore.directory.find(name).unwrap()
    }

    pub fn change(&mut self, change: &str) {
        match *change.split_whitespace().collect::<Vec<_>>() {
            [] => {}
            ["usage"] => self.change("ann has USE_CATALOG,USE_SCHEMA on c"),
            [who, verb @ ("has" | "denied"), privileges, "on", on] => {
                let (who, on) = (self.who(who), self.id(on));
                for privilege in privileges.split(',').map(|name| Privilege::named(name).unwrap()) {
                    match verb {
                        "has" => self.metastore[on].grant(who, privilege, &stamp(None)),
                        _ => self.metastore[on].deny(who, privilege, &stamp(None)),
                    }
                }
            }
            [who, "owns", on] => {
                let (who, on) = (self.who(who), self.id(on));
                self.metastore[on].owner = Some(who);
            }
            [member, "joins", group] => {
                let (member, group) = (self.who(member), self.who(group));
                self.metastore.directory.add_member(group, member);
            }
            [who, "leaves"] => self.metastore.drop_principal(self.who(who)),
            ["drop", name] => self.metastore.drop(self.id(name), Default::default()),
            [user, "reads", ref sources @ ..] => self.define(self.id(user), sources),
            [function, "filters", table] => {
                let (row_filter, table) = (Some(self.call(function).into()), self.id(table));
                let Details::Table(table) = &mut self.metastore[table].details else { panic!("{change}") };
                Arc::make_mut(table).row_filter = row_filter;
            }
            ["tag", name] => {
                let (id, tag) = (self.id(name), lakeward_catalog::Tag { value: String::new(), origin: None });
                self.metastore[id].tags.insert("pii".into(), tag);
            }
            ["policy", "on", on, effect, who, "for", kind, ref when @ ..] => self.policy(on, effect, who, kind, when),
            ["share", name] => self.share(name),
            [who, "is", "deactivated"] => {
                let who = self.who(who);
                self.metastore.directory.get_mut(who).is_deactivated = true;
            }
            [name, "is", restriction] => self.restrict(self.id(name), restriction),
            _ => panic!("cannot read {change}"),
        }
    }

    /// Restricts an object. The questions then come from the workspace `here`.
    fn restrict(&mut self, id: SecurableId, restriction: &str) {
        let bound = |workspace, binding| Restrictions {
            is_isolated: true,
            bindings: [(Workspace::new(workspace), binding)].into(),
            ..Default::default()
        };
        let restrictions = match restriction {
            "bound_here" => bound("here", Binding::ReadWrite),
            "bound_here_to_read" => bound("here", Binding::ReadOnly),
            "bound_elsewhere" => bound("elsewhere", Binding::ReadWrite),
            "bound_elsewhere_to_read" => bound("elsewhere", Binding::ReadOnly),
            "read_only" => Restrictions { is_read_only: true, ..Default::default() },
            "foreign" => {
                Restrictions { remote: Some(RemoteSource::Connection(self.id("connection"))), ..Default::default() }
            }
            _ => panic!("cannot read {restriction}"),
        };
        self.metastore.set_restrictions(id, restrictions);
        self.metastore.set_workspace(Some(Workspace::new("here")));
    }

    fn call(&self, function: &str) -> Attachment {
        Attachment { function: self.metastore.reference_to(self.id(function)), arguments: Vec::new(), origin: None }
    }

    fn define(&mut self, id: SecurableId, sources: &[&str]) {
        let refer = |source| Dependency::Object(self.metastore[source].kind, self.metastore.reference_to(source));
        let definition = definition(sources.iter().map(|name| refer(self.id(name))).collect());
        self.metastore[id].details = match self.metastore[id].kind {
            Function => Details::Function(Arc::new(lakeward_catalog::Function {
                parameters: Vec::new(),
                returns: Returns::Scalar(DataType::Boolean),
                language: Language::Sql,
                deterministic: true,
                definition,
            })),
            _ => Details::Table(Arc::new(lakeward_catalog::Table {
                definition: Some(definition.into()),
                ..Default::default()
            })),
        };
    }

    fn policy(&mut self, on: &str, effect: &str, who: &str, kind: &str, when: &[&str]) {
        let policy = Policy {
            name: "p".into(),
            comment: None,
            to: vec![self.who(who)],
            except: Vec::new(),
            applies_to: [Catalog, Schema, Table, Volume, Model].into_iter().find(|it| it.noun() == kind).unwrap(),
            when: when.last().map(|key| Condition::HasTag { key: key.to_string(), value: None }),
            matches: Vec::new(),
            effect: match effect {
                "denies" => Effect::DenyAccessControl,
                "grants" => Effect::Grant(PrivilegeSet::of(&[Privilege::Execute])),
                _ => Effect::RowFilter(self.call("f")),
            },
            created: stamp(None),
            altered: stamp(None),
        };
        let on = self.id(on);
        self.metastore[on].policies.push(policy);
    }

    fn share(&mut self, name: &str) {
        let (id, share, recipient) = (self.id(name), self.id("share"), self.id("recipient"));
        let (alias, comment, partitions, history) = Default::default();
        let objects = vec![SharedObject { id, alias, comment, partitions, history, added: stamp(None) }];
        let contents = lakeward_catalog::Share { objects, recipients: vec![(recipient, stamp(None))] };
        self.metastore[share].details = Details::Share(Box::new(contents));
    }

    /// The decision for `ann`, with which the quick answer must agree.
    pub fn decide(&self, action: Action, on: &str) -> Decision {
        let decision = self.metastore.decide(self.who("ann"), action, self.id(on));
        assert_eq!(self.metastore.allows(self.who("ann"), action, self.id(on)), decision.is_allowed());
        decision
    }

    /// What `ann` lacks, and on what. Another principal's gap says whose it is.
    pub fn gaps(&self, action: Action, on: &str) -> String {
        let decision = self.decide(action, on);
        let gaps = decision.gaps().map(|gap| {
            let whose = Some(&self.metastore.directory[gap.principal].name).filter(|name| *name != "ann");
            let whose = whose.map(|name| format!("{name}: ")).unwrap_or_default();
            format!("{whose}{} {}", self.metastore.required_right_name(gap), self.name(gap.on))
        });
        gaps.collect::<Vec<_>>().join(", ")
    }
}

/// Each case is the changes, the action, its object, and the answer.
pub fn check_with(answer: impl Fn(&Fixture, Action, &str) -> String, cases: &[(&str, Action, &str, &str)]) {
    let wrong = cases.iter().filter_map(|(changes, action, on, expected)| {
        let found = answer(&Fixture::after(changes), *action, on);
        (found != *expected)
            .then(|| format!("after {changes:?}, {action:?} on {on}:\n  {found:?}, not\n  {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

/// The answer is the gaps, of which an allowed action has none.
pub fn check(cases: &[(&str, Action, &str, &str)]) {
    check_with(Fixture::gaps, cases);
}

//! The addresses of pages, and the fields of a query or a posted form.

use std::fmt;

use lakeward_syntax::ast::{Object, ObjectType};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.').remove(b'@');

/// The kinds that have an address of their own. Any other shares that of the kind whose names it shares.
const KINDS: [ObjectType; 15] = {
    use ObjectType::*;
    [
        Metastore,
        Catalog,
        Schema,
        Table,
        Volume,
        Function,
        ExternalLocation,
        Credential,
        Connection,
        Share,
        Recipient,
        Provider,
        ExternalMetadata,
        GovernedTag,
        AllGovernedTags,
    ]
};

/// Names with values, in order. A name may repeat.
#[derive(Clone, Default)]
pub struct Fields(pub Vec<(String, String)>);

impl Fields {
    /// The fields of a posted form. Browsers end its lines with CRLF, whatever was typed.
    pub fn posted(body: &[u8]) -> Self {
        Self(form_urlencoded::parse(body).map(|(name, value)| (name.into(), value.replace("\r\n", "\n"))).collect())
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn add(&mut self, name: &str, value: impl ToString) {
        self.0.push((name.to_string(), value.to_string()));
    }
}

/// A path on this server, with its query.
#[derive(Clone)]
pub struct Address {
    /// With its percent escapes.
    pub path: String,
    pub query: Fields,
}

impl Address {
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), query: Fields::default() }
    }

    /// The page of an object. Without a name, it is the list of that kind.
    pub fn of(object: &Object) -> Self {
        Self::under("/explore", object)
    }

    /// An object's kind and name, after the start of a path.
    pub fn under(start: &str, object: &Object) -> Self {
        let is_root = matches!(object.kind, ObjectType::Metastore | ObjectType::AllGovernedTags);
        let parts = object
            .name
            .parts
            .iter()
            .filter(|_| !is_root)
            .map(|part| format!("/{}", utf8_percent_encode(part, ESCAPED)));
        Self::new(format!("{start}/{}{}", slug(object.kind), String::from_iter(parts)))
    }

    /// The page of a principal. Its name is in the query, since it may be any text, such as `..`.
    pub fn of_principal(name: &str) -> Self {
        Self::new("/principal").with("name", name)
    }

    /// The same address, with one more value for a name.
    pub fn and(mut self, name: &str, value: impl ToString) -> Self {
        self.query.add(name, value);
        self
    }

    /// The same address, with only this value for a name.
    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        self.without(&[name]).and(name, value)
    }

    pub fn without(&self, names: &[&str]) -> Self {
        let kept = self.query.0.iter().filter(|(name, _)| !names.contains(&name.as_str()));
        Self { path: self.path.clone(), query: Fields(kept.cloned().collect()) }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query.0).finish();
        write!(f, "{}{}{query}", self.path, if query.is_empty() { "" } else { "?" })
    }
}

/// The word for a kind in an address.
pub fn slug(kind: ObjectType) -> String {
    let kind = match kind {
        ObjectType::View | ObjectType::MaterializedView | ObjectType::StreamingTable => ObjectType::Table,
        ObjectType::Model | ObjectType::Procedure => ObjectType::Function,
        ObjectType::StorageCredential | ObjectType::ServiceCredential => ObjectType::Credential,
        other => other,
    };
    kind.keyword().to_lowercase().replace(' ', "-")
}

/// The kind with this word.
pub fn kind_of_slug(word: &str) -> Option<ObjectType> {
    KINDS.into_iter().find(|kind| slug(*kind) == word)
}

/// The object that the end of a path names.
pub fn object_at(kind: &str, name: &str) -> Option<Object> {
    let parts =
        name.split('/').filter(|part| !part.is_empty()).map(|part| percent_decode_str(part).decode_utf8_lossy());
    Some(Object::new(kind_of_slug(kind)?, parts))
}

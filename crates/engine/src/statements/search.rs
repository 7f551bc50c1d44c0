//! `SEARCH`, which works like the search box of a workspace, and the search for the uses of a tag.

use std::cell::RefCell;
use std::cmp::Reverse;

use lakeward_catalog::{Action, Kind, Metastore, Realm, SecurableId};
use lakeward_syntax::ast::Object;
use lakeward_types::{Class, Result, Rows};

use crate::context::ReadContext;
use crate::planning::{Planner, StatementPlan, answer};
use crate::result_table::{row, table};

/// What is searched unless `type:` asks for something else.
const USUAL_KINDS: [Kind; 5] = [Kind::Table, Kind::StreamingTable, Kind::View, Kind::MaterializedView, Kind::Model];
const OTHER_KINDS: [Kind; 4] = [Kind::Catalog, Kind::Schema, Kind::Volume, Kind::Function];

enum Term {
    Word(String),
    Tag { key: String, value: Option<String> },
    Type(Kind),
    Owner(String),
    Within(Kind, String),
    Certification(String),
}

/// Splits at white space outside double quotes. Each part comes with whether it starts with a quote.
fn split(text: &str) -> Vec<(bool, String)> {
    let mut quoted = false;
    let is_gap = |c: char| {
        quoted ^= c == '"';
        c.is_whitespace() && !quoted
    };
    text.split(is_gap)
        .filter(|part| !part.is_empty())
        .map(|part| (part.starts_with('"'), part.replace('"', "")))
        .collect()
}

fn term((is_phrase, text): (bool, String)) -> Result<Term> {
    let Some((filter, value)) = text.split_once(':').filter(|_| !is_phrase) else {
        return Ok(Term::Word(text.to_lowercase()));
    };
    let unknown =
        |hint: &str| Class::INVALID_PARAMETER_VALUE.error(format!("'{text}' is not a search filter.")).with_hint(hint);
    let folded = value.to_lowercase();
    Ok(match filter.to_lowercase().as_str() {
        "tag" => match value.split_once(':') {
            Some((key, value)) => Term::Tag { key: key.to_string(), value: Some(value.to_string()) },
            None => Term::Tag { key: value.to_string(), value: None },
        },
        "type" => {
            let kind = USUAL_KINDS.into_iter().chain(OTHER_KINDS).find(|kind| kind.noun() == folded.replace('_', " "));
            Term::Type(kind.ok_or_else(|| {
                unknown("the types are table, view, materialized_view, model, catalog, schema, volume and function")
            })?)
        }
        "owner" => Term::Owner(folded),
        "catalog" => Term::Within(Kind::Catalog, folded),
        "schema" => Term::Within(Kind::Schema, folded),
        "certificationstatus" => Term::Certification(folded),
        _ => {
            return Err(unknown(
                "the filters are tag:, type:, owner:, catalog:, schema: and certificationStatus:; quote other text with \"",
            ));
        }
    })
}

/// The best matches of a search.
#[derive(Clone, Debug)]
pub struct SearchResults {
    pub hits: Vec<SearchHit>,
    /// Whether the limit left some out.
    pub has_more: bool,
}

/// An object that meets every term.
#[derive(Clone, Debug)]
pub struct SearchHit {
    pub object: Object,
    pub owner: String,
    pub comment: Option<String>,
    pub certification: Option<String>,
    /// Where the terms were found, such as `name` or `column email`.
    pub matched: Vec<String>,
    /// How many statements have read it.
    pub read_count: u64,
}

/// An object or column that has a tag.
#[derive(Clone, Debug)]
pub struct TagUse {
    pub object: Object,
    pub certification: Option<String>,
    pub column: Option<String>,
    pub value: String,
}

/// Where a term was found.
#[derive(Clone, Copy, PartialEq)]
enum Place<'a> {
    WholeName,
    Name,
    Comment,
    Column(&'a str),
    ColumnComment(&'a str),
    Tag(&'a str),
    /// The term only narrows the search.
    Filter,
}

impl Place<'_> {
    fn score(self) -> u32 {
        match self {
            Self::WholeName => 16,
            Self::Name => 8,
            Self::Comment => 4,
            Self::Column(_) => 2,
            Self::ColumnComment(_) => 1,
            Self::Tag(_) | Self::Filter => 0,
        }
    }

    fn description(self) -> Option<String> {
        Some(match self {
            Self::WholeName | Self::Name => "name".to_string(),
            Self::Comment => "comment".to_string(),
            Self::Column(name) => format!("column {name}"),
            Self::ColumnComment(name) => format!("comment of column {name}"),
            Self::Tag(key) => format!("tag {key}"),
            Self::Filter => return None,
        })
    }
}

/// Tests objects against terms.
struct Matcher<'a> {
    metastore: &'a Metastore,
    /// A search reads millions of short texts, and puts each in lower case here.
    buffer: RefCell<String>,
}

impl<'a> Matcher<'a> {
    /// Whether a text holds a word that is in lower case.
    fn holds(&self, text: &str, word: &str) -> bool {
        if !text.is_ascii() {
            return text.to_lowercase().contains(word);
        }
        let mut lower = self.buffer.borrow_mut();
        text.clone_into(&mut lower);
        lower.make_ascii_lowercase();
        lower.contains(word)
    }

    /// The best place in which an object has a word.
    fn find_word(&self, id: SecurableId, word: &str) -> Option<Place<'a>> {
        let (object, has) = (&self.metastore[id], |text: &str| self.holds(text, word));
        let full_name = word.contains('.').then(|| self.metastore.full_name(id));
        let name = full_name.as_deref().unwrap_or(object.name());
        if has(name) {
            return Some(if name == word { Place::WholeName } else { Place::Name });
        }
        if object.comment.as_deref().is_some_and(has) {
            return Some(Place::Comment);
        }
        let columns = Some(&object.table()?.columns).filter(|columns| columns.texts().any(has))?;
        let by_name = columns.iter().find(|column| has(column.name)).map(|column| Place::Column(column.name));
        by_name
            .or_else(|| Some(Place::ColumnComment(columns.iter().find(|column| column.comment.is_some_and(has))?.name)))
    }

    fn find(&self, id: SecurableId, term: &'a Term) -> Option<Place<'a>> {
        let (metastore, object) = (self.metastore, &self.metastore[id]);
        let is_met = match term {
            Term::Word(word) => return self.find_word(id, word),
            Term::Tag { key, value } => {
                let tag = object.tags.get(key).filter(|_| object.kind.is_relation())?;
                return value.as_ref().is_none_or(|value| *value == tag.value).then_some(Place::Tag(key));
            }
            Term::Type(_) => true,
            Term::Owner(name) => metastore.principal_name(object.owner).to_lowercase() == *name,
            Term::Within(kind, name) => metastore.enclosing(id, *kind).is_some_and(|level| {
                metastore[level].name() == name || (name.contains('.') && metastore.full_name(level) == *name)
            }),
            Term::Certification(status) => metastore[id].certification() == Some(status),
        };
        is_met.then_some(Place::Filter)
    }
}

/// The kinds of object that the terms ask for.
fn wanted_kinds(terms: &[Term]) -> Vec<Kind> {
    let mut kinds =
        Vec::from_iter(terms.iter().filter_map(|term| if let Term::Type(kind) = term { Some(*kind) } else { None }));
    match kinds[..] {
        [] => kinds.extend(USUAL_KINDS),
        _ if kinds.contains(&Kind::Table) => kinds.push(Kind::StreamingTable),
        _ if kinds.contains(&Kind::View) => kinds.push(Kind::MaterializedView),
        _ => {}
    }
    kinds
}

impl ReadContext<'_> {
    /// The objects of Unity Catalog in the catalogs and schemas that the user may see.
    fn searched_objects(self) -> impl Iterator<Item = SecurableId> {
        let metastore = self.metastore;
        let inside =
            move |parent| metastore.all_children(parent).filter(move |id| metastore[*id].realm == Realm::Unity);
        let is_open = move |id: &SecurableId| metastore[*id].kind.is_container() && self.allows(Action::See, *id);
        let with_contents = move |id| std::iter::once(id).chain(Some(id).filter(is_open).into_iter().flat_map(inside));
        inside(SecurableId::METASTORE).flat_map(move |top| {
            std::iter::once(top).chain(Some(top).filter(is_open).into_iter().flat_map(inside).flat_map(with_contents))
        })
    }
}

/// Plans `SEARCH`, for at most `limit` objects.
pub fn plan(text: &str, limit: usize) -> Result<StatementPlan<SearchResults>> {
    let terms = split(text).into_iter().map(term).collect::<Result<Vec<_>>>()?;
    answer(move |context| {
        let (metastore, kinds) = (context.metastore, wanted_kinds(&terms));
        let matcher = Matcher { metastore, buffer: RefCell::default() };
        let read_count = |id| context.statement.activity.read_count(id);
        let candidates = context.searched_objects().filter(|id| kinds.contains(&metastore[*id].kind));
        let mut ranked = Vec::from_iter(candidates.filter_map(|id| {
            let score = terms.iter().try_fold(0, |score, term| Some(score + matcher.find(id, term)?.score()))?;
            let status = metastore[id].certification();
            Some(((status == Some("deprecated"), Reverse((score, read_count(id), status.is_some()))), id))
        }));
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut visible = ranked.into_iter().map(|(_, id)| id).filter(|id| context.allows(Action::See, *id));
        let hits = Vec::from_iter(visible.by_ref().take(limit).map(|id| {
            let mut matched = Vec::new();
            for place in terms.iter().filter_map(|term| matcher.find(id, term)?.description()) {
                matched.extend((!matched.contains(&place)).then_some(place));
            }
            SearchHit {
                object: context.object(id),
                owner: metastore.principal_name(metastore[id].owner).to_string(),
                comment: metastore[id].comment.clone(),
                certification: metastore[id].certification().map(String::from),
                matched,
                read_count: read_count(id),
            }
        }));
        Ok(SearchResults { hits, has_more: visible.next().is_some() })
    })
}

/// The result of `SEARCH`.
pub(super) fn rows(results: SearchResults) -> Rows {
    let rows = results.hits.into_iter().map(|SearchHit { object, comment, certification, matched, .. }| {
        row![object.kind.keyword(), object.name.parts.join("."), certification, comment, matched.join(", ")]
    });
    table("type, name, certification, comment, matched", rows)
}

impl Planner<'_> {
    /// Plans a listing of the first objects and columns with a tag, as `information_schema` has them.
    pub fn tag_uses(&self, key: &str, value: Option<&str>, limit: usize) -> Result<StatementPlan<Vec<TagUse>>> {
        let (key, value) = (key.to_string(), value.map(String::from));
        answer(move |context| {
            let metastore = context.metastore;
            let tagged = context.searched_objects().flat_map(|id| {
                let columns = metastore[id].table().into_iter().flat_map(|table| table.columns.annotated());
                let places = std::iter::once((None, &metastore[id].tags))
                    .chain(columns.map(|column| (Some(column.name), column.tags)));
                let key = &key;
                places.filter_map(move |(column, tags)| Some((id, column, tags.get(key)?)))
            });
            let wanted = tagged.filter(|(id, _, tag)| {
                value.as_ref().is_none_or(|value| *value == tag.value) && context.allows(Action::See, *id)
            });
            let uses = wanted.take(limit).map(|(id, column, tag)| TagUse {
                object: context.object(id),
                certification: metastore[id].certification().map(String::from),
                column: column.map(String::from),
                value: tag.value.clone(),
            });
            Ok(uses.collect())
        })
    }
}

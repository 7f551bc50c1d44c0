//! The uses that the logs recorded, as `RECORD USE` statements.

use lakeward_engine::typed::object_type;
use lakeward_syntax::ast::{Ident, Object, Review, Statement};

use super::writer::{CountedItem, Writer};
use crate::import::read::logs::Logs;

impl Writer<'_> {
    pub fn write_uses(&mut self, logs: &Logs) {
        self.count(CountedItem::LoggedEvent, logs.event_count);
        for ((principal, (privilege, kind, name)), (first_day, last_day)) in &logs.uses {
            // The log also names things that are no securables, such as temporary views.
            if name.split('.').count() != std::iter::successors(Some(*kind), |kind| kind.container()).count() {
                continue;
            }
            let statement = Statement::Review(Review::RecordUse {
                privilege: Ident::new(privilege.name()),
                on: Object::new(object_type(*kind), name.split('.')),
                principal: Ident::new(principal),
                first_day: first_day.to_string(),
                last_day: last_day.to_string(),
            });
            let is_kept = self.run(&statement, None);
            self.count(CountedItem::Use, usize::from(is_kept));
        }
    }
}

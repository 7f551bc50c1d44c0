//! Forms that open over a page. The address says which is open, so each has a link of its own.

use lakeward_syntax::ast::Statement;
use lakeward_types::Result;
use maud::{Markup, html};

use super::address::Address;
use super::visit::{Visit, redirect};
use super::widgets::icon;
use super::{forms, refusal};
use crate::http::Reply;

/// The parameters of an address that belong to its dialog.
const PARAMETERS: [&str; 7] = ["form", "column", "principal", "privilege", "version", "direction", "other"];

/// A form about a subject, such as an object or a principal.
pub struct Dialog<S> {
    /// The value of `form` in the address.
    pub id: &'static str,
    pub title: &'static str,
    /// A statement that takes the same rights as the form. If it would be refused, the form's link is disabled.
    pub probe: fn(&Visit, &S) -> Statement,
    /// The fields and the buttons.
    pub fields: fn(&mut Visit, &S) -> Result<Markup>,
    /// Does what the posted form asks for, and says whether the dialog is to close.
    pub submit: fn(&mut Visit, &S) -> Result<Next>,
}

/// What follows a form that did not fail.
pub enum Next {
    Close,
    StayOpen,
}

/// A link that opens a dialog, or the reason why the viewer may not use it.
pub struct Opener {
    address: Address,
    refusal: Option<String>,
}

impl<S> Dialog<S> {
    pub fn opener(&self, visit: &mut Visit, subject: &S) -> Opener {
        let statement = (self.probe)(visit, subject);
        let refusal = visit.session.refusal_of(&statement).map(|error| error.message);
        Opener { address: visit.address.without(&PARAMETERS).and("form", self.id), refusal }
    }
}

impl Opener {
    /// The same link, with a parameter for the form.
    pub fn and(&self, name: &str, value: impl ToString) -> Self {
        Self { address: self.address.clone().and(name, value), refusal: self.refusal.clone() }
    }

    /// A disabled link can still take the focus, so that its reason can be read from the keyboard.
    fn link(&self, class: &str, name: Option<&str>, label: Markup) -> Markup {
        match &self.refusal {
            None => {
                html! { a class=(class) href=(self.address) title=[name] aria-label=[name] data-opens-dialog { (label) } }
            }
            Some(reason) => html! {
                a class=(class) role="link" tabindex="0" aria-disabled="true" aria-label=[name] aria-description=(reason) title=(reason) data-reason=(reason) { (label) }
            },
        }
    }

    pub fn button(&self, label: &str) -> Markup {
        self.link("button", None, html! { (label) })
    }

    pub fn primary_button(&self, label: &str) -> Markup {
        self.link("button primary", None, html! { (label) })
    }

    pub fn icon_button(&self, symbol: &str, name: &str) -> Markup {
        self.link("button plain icon-only", Some(name), icon(symbol))
    }

    pub fn menu_item(&self, symbol: &str, label: &str) -> Markup {
        self.link(
            "item",
            None,
            html! { (icon(symbol)) span { (label) @if let Some(reason) = &self.refusal { small { (reason) } } } },
        )
    }
}

fn current<'d, S>(visit: &Visit, dialogs: &[&'d Dialog<S>]) -> Option<&'d Dialog<S>> {
    dialogs.iter().copied().find(|dialog| visit.query("form") == Some(dialog.id))
}

/// The dialog that the address asks for, if it asks for one.
pub fn draw<S>(visit: &mut Visit, dialogs: &[&Dialog<S>], subject: &S) -> Markup {
    let Some(dialog) = current(visit, dialogs) else { return forms::failure(visit) };
    let fields = (dialog.fields)(visit, subject).unwrap_or_else(|error| {
        let statement = (dialog.probe)(visit, subject);
        refusal::explained(visit, &error, Some(&statement))
    });
    let contents = html! { (forms::failure(visit)) (fields) };
    html! {
        dialog open aria-labelledby="dialog-title" class=(dialog.id) {
            header { h2 #dialog-title { (dialog.title) } }
            (visit.post_form(&visit.address, "stack", contents))
            a.button.plain.icon-only.close href=(visit.address.without(&PARAMETERS)) aria-label="Close" data-closes-dialog { (icon("cross")) }
        }
    }
}

/// The buttons at the end of a dialog.
pub fn buttons(visit: &Visit, submit: Markup) -> Markup {
    html! { div.actions { a.button href=(visit.address.without(&PARAMETERS)) data-closes-dialog { "Cancel" } (submit) } }
}

/// The same, for a dialog that does one thing.
pub fn submit_button(visit: &Visit, label: &str) -> Markup {
    buttons(visit, html! { button.primary { (label) } })
}

/// Does what the posted dialog asks for.
pub fn submit<S>(visit: &mut Visit, dialogs: &[&Dialog<S>], subject: &S) -> Result<Option<Reply>> {
    let dialog = current(visit, dialogs).ok_or_else(|| visit.no_page())?;
    Ok(match (dialog.submit)(visit, subject)? {
        Next::Close => Some(redirect(&visit.address.without(&PARAMETERS))),
        Next::StayOpen => None,
    })
}

/// Runs a form's statements, and closes its dialog.
pub fn run(visit: &mut Visit, statements: &[Statement]) -> Result<Next> {
    visit.run(statements).map(|()| Next::Close)
}

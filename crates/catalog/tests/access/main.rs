//! The access decision, as tables of cases on one small metastore.
#![cfg(test)]

mod audience;
mod dependencies;
mod effective;
mod fixture;
mod legacy;
mod reasons;
mod restrictions;
mod unity;

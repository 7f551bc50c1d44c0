//! The binary, tested as its users run it. This is one test program, since each would link DataFusion again.
#![cfg(test)]

mod audit;
mod check;
mod command_line;
mod database;
mod diff;
mod docs;
mod dump;
mod files;
mod import;
mod links;
mod model;
mod non_interference;
mod notebooks;
mod project;
#[cfg(unix)]
mod shell;
mod stories;
mod support;
mod transcripts;

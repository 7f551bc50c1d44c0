//! One module for each command. Each has the command's arguments and an `execute` function, and none uses another.

pub mod check;
pub mod compare;
pub mod completions;
pub mod diff;
pub mod dump;
pub mod import;
pub mod init;
pub mod leaver;
pub mod needs;
pub mod pipe;
pub mod report;
pub mod run;
pub mod serve;
pub mod test;
pub mod unused;

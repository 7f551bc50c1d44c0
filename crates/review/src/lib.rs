//! Questions about whole metastores. Each is answered by the access decision in `lakeward-catalog`, so no access rule
//! is repeated here.
//!
//! Nothing here reads a file or prints: the caller runs the scripts, and shows the answers.

pub mod audit;
mod certainty;
mod change_script;
pub mod check;
pub mod diff;
mod directive;
pub mod dump;
mod gap;
pub mod gap_comments;
mod risks;
pub mod script_text;
mod sensitive;
mod wording;

pub use change_script::change_script;
pub use gap::{Gap, GapKind};
pub use sensitive::SensitiveTags;
pub use wording::{abbreviated_list, counted};

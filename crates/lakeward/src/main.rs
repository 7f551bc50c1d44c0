//! The `lakeward` command: arguments, the shell and rendering. No other crate touches the terminal or the wall clock.
//!
//! What happens to `lakeward --as ann report.sql`:
//!
//! 1. [`cli`] parses the command line, and calls one of the [`commands`]: here [`commands::run`].
//! 2. [`workload`] reads any folders, and their `lakeward.toml`. [`setup`] makes a session from the shared [`options`]:
//!    clock, variables, `--demo`, `--init`, and the user who runs the scripts.
//! 3. The [`script_runner`] takes one statement at a time from [`lakeward_project`], which reads `report.sql` and each
//!    notebook that it `%run`s. It hands the statement to the engine, and the outcome to the [`printer`].
//! 4. [`render`] turns rows and errors into text that is safe to show, and [`console`] writes it.
//!
//! The [`shell`] repeats steps 3 and 4 for what is typed. [`commands::test`] checks outcomes against expectations.
//!
//! Modules depend one way: each uses only those after it in `cli`, `commands`, `shell`, `metastore_source`, `side`,
//! `workload`, `setup`, `script_runner`, `printer`, `options`, `model`, `http_client`, `error`, `console`, `progress`,
//! `render`, `palette`.

mod atomic_file;
mod cli;
mod commands;
mod console;
mod error;
mod http_client;
mod metastore_source;
mod model;
mod options;
mod palette;
mod printer;
mod progress;
mod render;
mod script_runner;
mod setup;
mod shell;
mod side;
mod workload;

use std::process::ExitCode;
use std::thread;

use clap::Parser;

use crate::cli::Arguments;
use crate::console::Console;
use crate::error::CommandError;

/// A large script makes millions of small allocations. mimalloc serves them faster, and in less memory, than the system
/// allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Parsing and planning recurse as deeply as a statement nests. Only the pages that are used cost memory.
const STACK_SIZE: usize = 256 << 20;

fn main() -> ExitCode {
    match thread::Builder::new().stack_size(STACK_SIZE).spawn(|| run(Arguments::parse())) {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(cause) => CommandError::Usage(format!("cannot start a thread: {cause}")).report(&Console::new()),
    }
}

fn run(arguments: Arguments) -> ExitCode {
    let console = Console::new();
    let result = arguments.execute(&console);
    let flushed = console.flush().map_err(CommandError::from);
    result.and(flushed).map_or_else(|error| error.report(&console), |()| ExitCode::SUCCESS)
}

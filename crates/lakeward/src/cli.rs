//! The top-level parser of the command line. It hands each command its own arguments.

use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    check, compare, completions, diff, dump, import, init, leaver, needs, pipe, report, run, serve, test, unused,
};
use crate::console::Console;
use crate::error::CommandError;

const EXAMPLES: &str = "\
Examples:
  lakeward --demo                                  explore a small bookshop in the shell
  lakeward --assume-missing --var env=dev job.sql  run a script that expects objects to exist
  lakeward --init grants.sql --as ann@example.com -c 'SELECT * FROM shop.sales.orders'
  lakeward init && lakeward diff --base main       show who gains access by a branch
  lakeward serve --demo --open                     explore it in a browser, and let the SDK and dbt connect
  lakeward report --demo --output review.html      write an access review
  lakeward test tests/                             run transcripts

Exit status: 0 success, 1 a statement or test failed, 2 bad usage or an unreadable file.";

/// An offline Databricks Unity Catalog: run governance SQL as any user, and see why it is allowed or refused.
///
/// Scripts run in order against one metastore, held in memory. With no script, on a terminal, a shell opens.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, disable_help_subcommand = true, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::RunArguments,
}

#[derive(Subcommand)]
enum Command {
    /// Look at a repository, and write a lakeward.toml for it
    Init(init::InitArguments),
    /// Run scripts, and report their errors and risky results
    Check(check::CheckArguments),
    /// Show who gains or loses access by a branch, a Terraform plan or a change of scripts
    Diff(diff::DiffArguments),
    /// Run transcripts, each against a fresh metastore
    Test(test::TestArguments),
    /// Run scripts, and print the resulting metastore as SQL
    Dump(dump::DumpArguments),
    /// Print a real metastore as SQL, from a workspace or from exports: information_schema, logs, SCIM and Terraform
    Import(import::ImportArguments),
    /// Serve a metastore to a browser, and to Databricks' own clients: the SDK, the SQL connector, dbt and Terraform
    Serve(serve::ServeArguments),
    /// Write an access review, as a web page or a workbook
    Report(report::ReportArguments),
    /// Run a job, and print the narrowest grants that it lacks
    Needs(needs::NeedsArguments),
    /// Print a script that revokes or narrows the grants that no recorded use needed
    Unused(unused::UnusedArguments),
    /// List a principal's groups and objects, what would break without them, and how to hand it over
    Leaver(leaver::LeaverArguments),
    /// Show what one principal can do or see and another cannot, by cause
    Compare(compare::CompareArguments),
    /// Keep metastores for the Python package. Its messages may change in any release
    #[command(hide = true)]
    Pipe(pipe::PipeArguments),
    /// Print a script that makes Tab complete this command's options in your shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

impl Arguments {
    /// Runs the command that was asked for.
    pub fn execute(self, console: &Console) -> Result<(), CommandError> {
        match self.command {
            None => run::execute(&self.run, console),
            Some(Command::Init(arguments)) => init::execute(&arguments, console),
            Some(Command::Check(arguments)) => check::execute(&arguments, console),
            Some(Command::Diff(arguments)) => diff::execute(&arguments, console),
            Some(Command::Test(arguments)) => test::execute(&arguments, console),
            Some(Command::Dump(arguments)) => dump::execute(&arguments, console),
            Some(Command::Import(arguments)) => import::execute(&arguments, console),
            Some(Command::Serve(arguments)) => serve::execute(&arguments, console),
            Some(Command::Report(arguments)) => report::execute(&arguments, console),
            Some(Command::Needs(arguments)) => needs::execute(&arguments, console),
            Some(Command::Unused(arguments)) => unused::execute(&arguments, console),
            Some(Command::Leaver(arguments)) => leaver::execute(&arguments, console),
            Some(Command::Compare(arguments)) => compare::execute(&arguments, console),
            Some(Command::Pipe(arguments)) => pipe::execute(&arguments, console),
            Some(Command::Completions { shell }) => completions::execute(shell, Self::command(), console),
        }
    }
}

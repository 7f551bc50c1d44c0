//! The arguments of the commands that read one finished metastore: its scripts, its project or a server's data folder.

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use lakeward_catalog::{Metastore, PrincipalId};
use lakeward_engine::{Clock, Session};
use lakeward_project::Input;
use lakeward_server::DataFolder;

use crate::error::CommandError;
use crate::options::{ScriptArguments, SessionOptions};
use crate::printer::Printer;
use crate::script_runner::ScriptRunner;
use crate::setup;
use crate::side::Side;
use crate::workload::Workload;

#[derive(Args)]
pub struct MetastoreSource {
    #[command(flatten)]
    pub inputs: ScriptArguments,
    /// Read the data folder of `lakeward serve --data`, even while it is in use
    #[arg(long, value_name = "DIR", conflicts_with_all = ["scripts", "sql", "files", "keep_going", "SessionOptions"])]
    pub data: Option<PathBuf>,
    /// Go on after a statement fails, and use what the others made; the exit status is then 1
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    pub session: SessionOptions,
}

/// A session of the admin on a copy of what a server keeps in a folder.
pub fn read_data_folder(folder: &Path) -> Result<Session, CommandError> {
    Ok(DataFolder::read(folder, Clock::Live(setup::now)).map_err(CommandError::outside_script)?.session())
}

/// The principal that an argument names.
pub fn principal(metastore: &Metastore, name: &str) -> Result<PrincipalId, CommandError> {
    metastore.directory.require(name).map_err(CommandError::outside_script)
}

impl MetastoreSource {
    /// The scripts to run. With none named, they are those of `lakeward.toml`, or else standard input.
    fn workload(&self) -> Result<Workload, CommandError> {
        let has_start = self.session.has_start();
        let read = if has_start { Workload::of } else { Workload::of_or_settings };
        let mut workload = read(&self.inputs.0, &self.session)?;
        if workload.inputs.is_empty() && !has_start {
            if io::stdin().is_terminal() {
                return Err(CommandError::Usage("name the scripts that make the metastore, or try --demo".into()));
            }
            workload.inputs.push(Input::Stdin);
        }
        Ok(workload)
    }

    /// Builds the metastore without printing results, and hands it to `work`. It fails afterwards if a statement did.
    pub fn read(
        &self,
        printer: &Printer,
        work: impl FnOnce(&mut Session) -> Result<(), CommandError>,
    ) -> Result<(), CommandError> {
        if let Some(folder) = &self.data {
            return work(&mut read_data_folder(folder)?);
        }
        let Workload { inputs, options, .. } = self.workload()?;
        // The process ends with this command, and freeing a large metastore is slow.
        let mut session = ManuallyDrop::new(setup::session(&options, printer)?);
        let mut runner = ScriptRunner::new(printer.for_setup(), self.keep_going, options.python_settings());
        inputs.into_iter().try_for_each(|input| runner.run(&mut session, input))?;
        work(&mut session)?;
        if runner.any_failed { Err(CommandError::Failed) } else { Ok(()) }
    }

    /// Builds the metastore, with a record of what its scripts left unknown.
    pub fn side(&self, printer: &Printer) -> Result<Side, CommandError> {
        match &self.data {
            Some(folder) => Ok(Side::of_session(read_data_folder(folder)?, printer)),
            None => {
                let workload = self.workload()?;
                let mut side = Side::new(&workload, self.keep_going, printer)?;
                workload.inputs.into_iter().try_for_each(|input| side.runner.run(&mut side.session, input))?;
                side.take_log()
            }
        }
    }

    /// What a reader would call the source.
    pub fn name(&self) -> String {
        let files = self.data.iter().chain(&self.session.init).map(|path| path.display().to_string());
        let demo = self.session.demo.then(|| "The demo".to_string());
        let names = Vec::from_iter(demo.into_iter().chain(files).chain(self.inputs.0.iter().map(Input::name)));
        if names.is_empty() { "The project".to_string() } else { lakeward_review::abbreviated_list(&names) }
    }
}

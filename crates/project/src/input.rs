//! Where a script comes from.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lakeward_catalog::Origin;
use lakeward_syntax::{Script, ScriptKind};

use crate::error::ReadError;
use crate::import::Declarations;
use crate::repository::Repository;
use crate::step::Step;

/// Lets the caller watch a script being read, for example to show progress.
pub trait ReadMonitor {
    /// Returns the reader to use in place of `bytes`. `file_size` is `None` unless the script is a file.
    fn wrap(&self, name: &str, file_size: Option<u64>, bytes: Box<dyn Read>) -> Box<dyn Read>;
}

/// Watches nothing.
impl ReadMonitor for () {
    fn wrap(&self, _: &str, _: Option<u64>, bytes: Box<dyn Read>) -> Box<dyn Read> {
        bytes
    }
}

/// A source of SQL or of an export.
#[derive(Clone)]
pub enum Input {
    File(PathBuf),
    /// Text that is already in memory, such as the argument of `-c`.
    Text {
        name: &'static str,
        text: String,
    },
    Stdin,
    /// A file of a project, by its path in the repository.
    Stored(Rc<Repository>, PathBuf),
    /// A project, or a part of one.
    Parts(Rc<[Part]>),
}

/// One thing to do in running a project.
#[derive(Clone)]
pub enum Part {
    Step(Step),
    Script(Input),
    Deploy(Rc<Declarations>, Rc<Repository>),
    /// The parts up to the next [`Part::EndTask`] run in a session of their own.
    BeginTask(Task),
    EndTask,
}

/// How a job's task or a pipeline runs.
#[derive(Clone)]
pub struct Task {
    pub variables: BTreeMap<String, String>,
    /// The principal, and the line that names it.
    pub run_as: Option<(String, Origin)>,
}

impl Input {
    /// The input that a command-line argument names: a file, or standard input for `-`.
    pub fn from_argument(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        if path == Path::new("-") { Self::Stdin } else { Self::File(path.into()) }
    }

    /// Text in memory. Errors show `name` in place of a file name.
    pub fn text(name: &'static str, text: &str) -> Self {
        Self::Text { name, text: text.to_string() }
    }

    /// The name that errors, and the origins of grants, show for it.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Text { name, .. } => name.to_string(),
            Self::Stdin => "<stdin>".to_string(),
            Self::Stored(repository, path) => repository.name(path),
            Self::Parts(_) => "the project".to_string(),
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Stored(_, path) => Some(path),
            Self::Text { .. } | Self::Stdin | Self::Parts(_) => None,
        }
    }

    /// Checks that a file can be opened, so that a misspelt name is found before anything has run.
    pub fn check_readable(&self) -> Result<(), ReadError> {
        let Self::File(path) = self else { return Ok(()) };
        let opened = fs::metadata(path).and_then(|metadata| match metadata {
            _ if metadata.is_dir() => Err(io::Error::other("it is a folder")),
            _ if metadata.is_file() => File::open(path).map(drop),
            // A named pipe can be opened only once, so it is not tried here.
            _ => Ok(()),
        });
        opened.map_err(|cause| ReadError::unreadable(path.display(), cause))
    }

    /// Reads all of its bytes.
    pub fn read(&self) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::new();
        let read = self.open_bytes().and_then(|(mut reader, _)| reader.read_to_end(&mut bytes));
        read.map(|_| bytes).map_err(|cause| ReadError::unreadable(self.name(), cause))
    }

    /// Returns a reader, and the size if this is a file.
    pub(crate) fn open_bytes(&self) -> io::Result<(Box<dyn Read>, Option<u64>)> {
        Ok(match self {
            Self::File(path) => {
                let file = File::open(path)?;
                let size = file.metadata()?.len();
                (Box::new(file), Some(size))
            }
            Self::Text { text, .. } => (Box::new(Cursor::new(text.clone())), None),
            Self::Stdin => (Box::new(io::stdin()), None),
            Self::Stored(repository, path) => {
                let bytes = repository.bytes(path)?;
                let size = bytes.len() as u64;
                (Box::new(Cursor::new(bytes)), Some(size))
            }
            Self::Parts(_) => return Err(io::Error::other("it is not one file")),
        })
    }

    /// Opens it as a script, and says whether its first line is the heading of a dump.
    pub(crate) fn open_script(&self, monitor: &dyn ReadMonitor) -> io::Result<(Script<Box<dyn BufRead>>, bool)> {
        let (bytes, file_size) = self.open_bytes()?;
        let mut rest = BufReader::with_capacity(1 << 16, monitor.wrap(&self.name(), file_size, bytes));
        let mut first_line = Vec::new();
        rest.read_until(b'\n', &mut first_line)?;
        // Keeping only ASCII bytes other than zero makes the heading read the same after a byte order mark, and in
        // UTF-16.
        let letters = first_line.iter().filter(|byte| (1..128).contains(*byte)).map(|byte| char::from(*byte));
        let is_dump = lakeward_review::dump::check_format(&letters.collect::<String>()).map_err(io::Error::other)?;
        let reader: Box<dyn BufRead> = Box::new(Cursor::new(first_line).chain(rest));
        Ok((Script::new(&self.name(), self.path().map_or(ScriptKind::Sql, ScriptKind::of), reader), is_dump))
    }
}

//! What a command runs: its paths as inputs, and its options together with those of `lakeward.toml`.

use std::path::{Path, PathBuf};

use lakeward_project::import::Side;
use lakeward_project::{Choices, Input, Project, ReadError, Settings, exports_as_input, read_exports};

use crate::error::CommandError;
use crate::options::SessionOptions;

/// The inputs of a command, with all that applies to them.
pub struct Workload {
    pub options: SessionOptions,
    pub settings: Settings,
    pub inputs: Vec<Input>,
}

fn choices(options: &SessionOptions) -> Choices {
    Choices {
        environment: options.environment.clone(),
        variables: options.variables.clone(),
        setup_files: options.init.clone(),
        runs_python: options.python,
    }
}

fn source_path(input: &Input) -> Option<&PathBuf> {
    if let Input::File(path) = input { Some(path).filter(|path| Project::is_source(path)) } else { None }
}

/// Whether a path names JSON, which is a Terraform plan or an export and not a script.
pub fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

/// Turns a folder or a plan into the input that runs it. A script stays as it is.
fn expand(input: &Input, options: &SessionOptions) -> Result<Input, ReadError> {
    let Input::File(path) = input else { return Ok(input.clone()) };
    if !path.is_dir() {
        input.check_readable()?;
    }
    let paths = vec![path.clone()];
    if Project::is_source(path) {
        Project::around(path, &choices(options))?.input(&paths)?.ok_or(ReadError::NoSources { paths })
    } else if is_json(path) {
        exports_as_input(read_exports(&paths, &())?, Side::After, path)
    } else {
        Ok(input.clone())
    }
}

/// The project that holds a path.
pub fn project(path: &Path, options: &SessionOptions) -> Result<Project, CommandError> {
    Ok(Project::around(path, &choices(options))?)
}

impl Workload {
    /// The workload of the named inputs. Scripts alone run without `lakeward.toml`, unless `--env` is given.
    pub fn of(inputs: &[Input], options: &SessionOptions) -> Result<Self, CommandError> {
        let start = inputs.iter().find_map(source_path).map(PathBuf::as_path);
        let project = start
            .or(options.environment.as_ref().map(|_| Path::new(".")))
            .map(|path| project(path, options))
            .transpose()?;
        if let (None, Some(project)) = (start, &project) {
            // This refuses an environment that does not exist.
            project.input(&[])?;
        }
        Self::new(
            project.as_ref(),
            inputs.iter().map(|input| expand(input, options)).collect::<Result<_, _>>()?,
            options,
        )
    }

    /// Like [`Self::of`]. With no inputs, it is that of the nearest `lakeward.toml`, if there is one.
    pub fn of_or_settings(inputs: &[Input], options: &SessionOptions) -> Result<Self, CommandError> {
        let project = inputs.is_empty().then(|| project(Path::new("."), options)).transpose()?;
        match project.filter(Project::has_settings) {
            Some(project) => {
                let input =
                    project.input(&[])?.ok_or_else(|| ReadError::NoSources { paths: vec!["lakeward.toml".into()] })?;
                Self::new(Some(&project), vec![input], options)
            }
            None => Self::of(inputs, options),
        }
    }

    /// Adds a project's settings to the options.
    pub fn new(project: Option<&Project>, inputs: Vec<Input>, options: &SessionOptions) -> Result<Self, CommandError> {
        let settings = project.map(|project| project.settings.clone()).unwrap_or_default();
        let init = options.init.iter().map(|path| expand(&Input::from_argument(path), options));
        let options = SessionOptions {
            assume_missing: options.assume_missing || settings.assume_missing,
            variables: project
                .map_or_else(|| options.variables.clone(), |project| project.variables().into_iter().collect()),
            setup: project.map(Project::setup).into_iter().chain(init).collect::<Result<_, _>>()?,
            ..options.clone()
        };
        Ok(Self { options, settings, inputs })
    }
}

//! Reads exports and Terraform plans from disk.

use std::path::{Path, PathBuf};

use crate::error::ReadError;
use crate::import::{ImportError, Importer, Side};
use crate::input::{Input, Part};
use crate::repository::{Repository, folder_of};
use crate::search::find_exports;
use crate::settings::FILE_NAME;
use crate::terraform::resources_for_plan;

impl From<ImportError> for ReadError {
    fn from(error: ImportError) -> Self {
        Self::Project(error.to_string())
    }
}

/// Reads the exports at these paths. A plan gets what it does not know yet from the Terraform source beside it.
pub fn read_exports(paths: &[PathBuf], monitor: &dyn crate::ReadMonitor) -> Result<Importer, ReadError> {
    let mut importer = Importer::default();
    for path in paths {
        for input in find_exports(path)? {
            let evaluate = |variables: &serde_json::Value| {
                let Input::File(plan) = &input else { return None };
                let repository = Repository::around(plan, FILE_NAME).ok()?;
                Some(resources_for_plan(&repository, folder_of(&repository.locate(plan)?), variables))
            };
            let (bytes, size) = input.open_bytes().map_err(|cause| ReadError::unreadable(input.name(), cause))?;
            let stream = monitor.wrap(&input.name(), size, bytes);
            importer.add_with_source(&input.name(), stream, &|variables| evaluate(variables).unwrap_or_default())?;
        }
    }
    Ok(importer)
}

/// The input that rebuilds what the exports hold. `name` stands for them in messages.
pub fn exports_as_input(importer: Importer, side: Side, name: &Path) -> Result<Input, ReadError> {
    Ok(Input::Parts(importer.into_steps(side, &name.display().to_string())?.into_iter().map(Part::Step).collect()))
}

//! `.dbc` archives, which are zip files with a JSON file for each notebook.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::{Value, json};

use crate::discovery::without_run_notebooks;
use crate::ordering::ordered;
use crate::repository::{MAX_FILE_SIZE, file_name, join, too_large};
use crate::scripts::found_in_folder;
use crate::unit::{Context, Unit, UnitKind, broken_file};

/// The archive's notebooks as one unit. They are chosen and ordered as those of a folder are.
pub fn read(context: &Context, path: &Path) -> Unit {
    let notebooks = match context.repository.bytes(path).map_err(Into::into).and_then(unpack) {
        Ok(notebooks) => notebooks,
        Err(cause) => {
            return Unit::new(
                UnitKind::Script,
                path,
                broken_file(context.repository, path, 0, format!("This archive cannot be read: {cause}.")),
            );
        }
    };
    let paths: Vec<_> = notebooks.keys().cloned().collect();
    let inside = Context { repository: &Rc::new(context.repository.archive(path, notebooks)), ..*context };
    let scripts = paths.iter().filter_map(|notebook| found_in_folder(&inside, notebook, notebook)).collect();
    let mut unit = Unit::new(UnitKind::Script, path, []);
    ordered(without_run_notebooks(scripts, &[])).into_iter().for_each(|notebook| unit.append(notebook));
    unit
}

/// Each notebook as a Jupyter file, by its path in the archive.
fn unpack(bytes: Vec<u8>) -> Result<BTreeMap<PathBuf, String>, Box<dyn Error>> {
    let (mut archive, mut notebooks, mut room) =
        (zip::ZipArchive::new(Cursor::new(bytes))?, BTreeMap::new(), MAX_FILE_SIZE);
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let path =
            join(Path::new(""), entry.name()?.trim_start_matches('/')).ok_or("a notebook's path leads out of it")?;
        if !["sql", "python", "scala", "r"].contains(&file_name(&path).rsplit('.').next().unwrap_or_default())
            || entry.is_dir()
        {
            continue;
        }
        let mut bytes = Vec::new();
        room = room.checked_sub(entry.take(room + 1).read_to_end(&mut bytes)? as u64).ok_or_else(too_large)?;
        let notebook = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        notebooks.insert(path.with_extension("ipynb"), as_jupyter(&notebook).to_string());
    }
    Ok(notebooks)
}

fn as_jupyter(notebook: &Value) -> Value {
    let mut commands: Vec<_> = notebook["commands"].as_array().into_iter().flatten().collect();
    commands.sort_by(|one, other| {
        one["position"].as_f64().unwrap_or_default().total_cmp(&other["position"].as_f64().unwrap_or_default())
    });
    let cells =
        Value::from_iter(commands.iter().map(|command| json!({"cell_type": "code", "source": command["command"]})));
    let metadata = json!({"language": notebook["language"], "widgets": notebook["inputWidgets"]});
    json!({"cells": cells, "metadata": {"application/vnd.databricks.v1+notebook": metadata}})
}

//! Writing a file so that it is never seen half written.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Writes to a temporary file and then renames it. A file that is replaced keeps its permissions.
pub fn write_atomically<T>(file: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
    // If the file is a symbolic link, its target is replaced and the link stays.
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let old = fs::metadata(&file).ok();
    if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
        return Err(io::Error::other("it is a folder, a device or a read-only file"));
    }
    // A temporary file is readable only by its owner, which suits unmasked rows. Only the kind of an error is kept,
    // because its message would name the temporary file.
    let folder = file.parent().map(PathBuf::from).unwrap_or_default();
    let mut temporary = BufWriter::new(NamedTempFile::new_in(folder).map_err(|cause| io::Error::from(cause.kind()))?);
    let result = write(&mut temporary)?;
    let temporary = temporary.into_inner()?;
    old.map_or(Ok(()), |old| temporary.as_file().set_permissions(old.permissions()))?;
    temporary.as_file().sync_all()?;
    temporary.persist(file)?;
    Ok(result)
}

//! Keeps a sheet's rows to the files that were handed in with it.
//!
//! Entrants write the rows, and an error quotes from the file that a row names. So a row must not reach any other file.

use std::path::{Path, PathBuf};

/// The folders in which a row's file may lie, with their symbolic links resolved.
pub(super) struct Fence(Vec<PathBuf>);

impl Fence {
    /// The sheet's folder and the current one.
    pub(super) fn around(folder: &Path) -> Self {
        Self([folder, Path::new(".")].iter().filter_map(|folder| folder.canonicalize().ok()).collect())
    }

    /// Fails unless the path leads into one of the folders, once its `..` and its symbolic links are followed.
    ///
    /// A missing file is judged by as much of its path as exists, so the answer does not tell which files are outside.
    pub(super) fn check(&self, path: &Path) -> Result<(), String> {
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
        let real = existing.unwrap_or(Path::new(".")).canonicalize();
        if real.is_ok_and(|real| self.0.iter().any(|folder| real.starts_with(folder))) {
            Ok(())
        } else {
            Err("a row may name only a file inside the sheet's folder or the current one".into())
        }
    }
}

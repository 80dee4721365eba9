//! Writes a file so that a failure or an interrupt leaves either the old text or the new, and no other file.

use std::{
    fs::{self, File},
    io::{self, ErrorKind::*, Write},
    path::{Path, PathBuf},
};

use super::signals::{defer_interrupts, end_on_closed_pipe};

/// Like `fs::write`, but a regular file is written under another name and then renamed.
pub(crate) fn save(path: &Path, text: &str) -> io::Result<()> {
    let Some(file) = regular_file(path) else {
        return match fs::write(path, text) {
            Err(error) if error.kind() == BrokenPipe => end_on_closed_pipe(),
            result => result,
        };
    };
    defer_interrupts(|| match replace(&file, text) {
        // A file may be writable though its folder is not, or though it is a mount point.
        Err(error) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy) => {
            fs::write(path, text)
        }
        result => result,
    })
}

/// Follows links to a regular file, which need not exist yet. Returns `None` for anything else.
fn regular_file(path: &Path) -> Option<PathBuf> {
    let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
    // `/dev/stdout` and its like name a file that is open, and whose holder would not see a new one.
    let is_held_open = folder.starts_with("/proc") || folder == Path::new("/dev/fd");
    // A loop of links is an error here, so the recursion ends.
    if is_held_open || (path.try_exists().ok()? && !path.is_file()) {
        return None;
    }
    fs::read_link(path).map_or(std::path::absolute(path).ok(), |target| regular_file(&folder.join(target)))
}

fn replace(file: &Path, text: &str) -> io::Result<()> {
    // `tempfile` by itself would make a file that only its owner can read.
    let mut new =
        tempfile::Builder::new().make_in(file.parent().unwrap_or(file), |path| File::create_new(path))?;
    if file.exists() {
        // A rename would not ask whether the old file may be written.
        let old = File::options().write(true).open(file)?.metadata()?;
        // Not every user may give a file away, and not every file system has permissions.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(&new, None, Some(old.gid())).and(fchown(&new, Some(old.uid()), None));
        }
        let _ = new.as_file().set_permissions(old.permissions());
    }
    new.as_file_mut().write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(file)?;
    Ok(())
}

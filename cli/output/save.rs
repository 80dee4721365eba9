//! Writes a file so that a failure leaves the old one whole.

use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use super::signals::{defer_interrupts, end_on_closed_pipe};

/// As many in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// Like `fs::write`, but a regular file is written under another name and then renamed.
pub(crate) fn save(path: &Path, text: &str) -> io::Result<()> {
    let Some((folder, file)) = replaceable(path) else {
        return match fs::write(path, text) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => end_on_closed_pipe(),
            result => result,
        };
    };
    // A rename would not ask whether the old file may be written.
    let old = match File::options().write(true).open(&file) {
        Ok(old) => Some(old.metadata()?),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    // Ctrl-C must not leave the temporary file behind.
    match defer_interrupts(|| replace(&folder, &file, old.as_ref(), text)) {
        // A file may be writable though its folder is not, or though it is a mount point.
        Err(error) if forbids_renaming(&error) => fs::write(path, text),
        result => result,
    }
}

fn forbids_renaming(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::ResourceBusy
    )
}

/// The folder and the path of the regular file, old or new, that a path leads to through any links.
fn replaceable(path: &Path) -> Option<(PathBuf, PathBuf)> {
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..=MAX_LINKS {
        let folder = path.parent()?.canonicalize().ok()?;
        // Here `/dev/stdout` and its like name a file that is open, and whose holder would not see a new one.
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return None;
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return (path.is_file() || !path.exists()).then_some((folder, path)),
        }
    }
    None
}

fn replace(folder: &Path, file: &Path, old: Option<&Metadata>, text: &str) -> io::Result<()> {
    // `tempfile` by itself would make a file that only its owner can read.
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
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

//! Writes a file so that a failure or an interrupt leaves either the old text or the new, and no other file.

use std::{
    fs::{self, File},
    io::{self, ErrorKind::*, Write},
    path::{Path, PathBuf},
};

use super::signals::{defer_interrupts, end_on_closed_pipe};

/// Writes the whole content of a file.
type Content<'a> = &'a dyn Fn(&mut File) -> io::Result<()>;

/// Like `fs::write`, but a regular file is written under another name and then renamed.
pub(crate) fn save(path: &Path, text: &str) -> io::Result<()> {
    let in_place = || fs::write(path, text);
    let regular = regular_file(path);
    let whole = |file: &Path| replace(file, &|file| file.write_all(text.as_bytes()));
    let save = || match regular.as_deref().map_or_else(in_place, whole) {
        Err(error) if error.kind() == BrokenPipe => end_on_closed_pipe(),
        // A file may be writable though its folder is not, or though it is a mount point.
        Err(error) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy) => {
            in_place()
        }
        result => result,
    };
    // Writing to a pipe may wait for ever, so an interrupt must end it at once.
    if regular.is_some() { defer_interrupts(save) } else { save() }
}

/// Replaces a regular file whole or not at all, for a caller that defers interrupts itself.
pub(crate) fn save_whole(path: &Path, content: Content<'_>) -> io::Result<()> {
    replace(&regular_file(path).ok_or_else(not_regular)?, content)
}

/// Fails unless [`save_whole`] can work at this path, so that long work is not started in vain.
pub(crate) fn check_saving(path: &Path) -> io::Result<()> {
    let file = regular_file(path).ok_or_else(not_regular)?;
    if file.exists() {
        // Only a rename shows whether the system allows one, which it does not over a mounted file.
        return replace(&file, &|copy| io::copy(&mut File::open(&file)?, copy).map(drop));
    }
    tempfile::tempfile_in(file.parent().unwrap_or(&file)).map(drop)
}

fn not_regular() -> io::Error {
    io::Error::other("expected a file in a folder that exists")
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

fn replace(file: &Path, content: Content<'_>) -> io::Result<()> {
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
    content(new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(file)?;
    Ok(())
}

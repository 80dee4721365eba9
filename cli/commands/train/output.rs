//! The files that `train` saves to.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::{
    output::{
        page::{Page, escaped},
        save::check_saving,
        signals::defer_interrupts,
    },
    training::{Training, is_compressed},
};

pub(super) struct Output {
    path: PathBuf,
    /// Whether a file at the path may be replaced: the user has said so, or it is this run's own.
    is_ours: bool,
}

impl Output {
    /// Fails unless a network can be saved at this path, so that long work is not started in vain.
    pub(super) fn new(path: &Path, is_ours: bool) -> io::Result<Self> {
        if !is_ours && path.is_file() {
            return Err(io::Error::other(
                "the file exists; go on from it with --weights, or replace it with --force",
            ));
        }
        defer_interrupts(|| check_saving(path)).map(|()| Self { path: path.into(), is_ours })
    }

    /// An output that replaces no file: it takes another name if it must.
    pub(super) fn beside_any(path: PathBuf) -> Self {
        Self { path, is_ours: false }
    }

    pub(super) fn name(&self) -> String {
        escaped(&self.path.to_string_lossy()).to_string()
    }

    /// If another run has taken the name since the start, this one saves beside it, so that neither is lost.
    pub(super) fn save(&mut self, training: &Training, page: &mut Page) -> io::Result<()> {
        while !self.is_ours && self.path.is_file() {
            let (taken, mut name) = (self.name(), std::ffi::OsString::from("new-"));
            name.extend(self.path.file_name());
            self.path.set_file_name(name);
            page.remark(format_args!("{taken} has appeared meanwhile, so this run saves to {}", self.name()));
        }
        self.is_ours = true;
        training.save(&self.path)
    }

    pub(super) fn pack(&self, training: &Training, max_bytes: u64, page: &mut Page) -> io::Result<()> {
        defer_interrupts(training.pack(&self.path, max_bytes)?)?;
        if !is_compressed(&self.path) {
            page.remark(format_args!(
                "{} is rounded, but is small only in gzip; a name in .gz or .dense gives that",
                self.name()
            ));
        }
        Ok(())
    }
}

/// The path of the checkpoint after so many moves.
pub(super) fn checkpoint(pattern: &Path, moves: u64) -> PathBuf {
    pattern.to_string_lossy().replace("{}", &moves.to_string()).into()
}

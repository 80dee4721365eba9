//! The file that `train` saves to.

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};
use tilt2048_player::Network;

use crate::output::{
    page::{Page, escaped},
    save::{check_saving, save_whole},
    signals::defer_interrupts,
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

    pub(super) fn name(&self) -> String {
        escaped(&self.path.to_string_lossy()).to_string()
    }

    fn is_gzip(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
    }

    /// If another run has taken the name since the start, this one saves beside it, so that neither is lost.
    pub(super) fn save(&mut self, network: &Network, page: &mut Page) -> io::Result<()> {
        while !self.is_ours && self.path.is_file() {
            let (taken, mut name) = (self.name(), std::ffi::OsString::from("new-"));
            name.extend(self.path.file_name());
            self.path.set_file_name(name);
            page.remark(format_args!("{taken} has appeared meanwhile, so this run saves to {}", self.name()));
        }
        self.is_ours = true;
        save_whole(&self.path, &|file| {
            if self.is_gzip() {
                let mut gzip = GzEncoder::new(file, Compression::fast());
                network.write(&mut gzip).and_then(|()| gzip.try_finish())
            } else {
                let mut file = BufWriter::new(file);
                network.write(&mut file).and_then(|()| file.flush())
            }
        })
    }

    pub(super) fn save_packed(&self, gzip: &[u8], page: &mut Page) -> io::Result<()> {
        if self.is_gzip() {
            return save_whole(&self.path, &|file| file.write_all(gzip));
        }
        page.remark(format_args!(
            "{} is rounded, but is small only in gzip; a name in .gz gives that",
            self.name()
        ));
        save_whole(&self.path, &|file| io::copy(&mut GzDecoder::new(gzip), file).map(drop))
    }
}

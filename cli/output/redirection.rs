//! Which files the standard streams lead to, under whatever name.

use std::{
    fs::Metadata,
    io::{self, IsTerminal},
    path::Path,
    time::SystemTime,
};

use same_file::Handle;

/// Only Unix is sure to tell one pipe or terminal from another.
const STREAMS_HAVE_IDENTITY: bool = cfg!(unix);

/// Whether stdout and stderr lead to one place.
pub(crate) fn streams_are_one() -> bool {
    if STREAMS_HAVE_IDENTITY {
        matches!((Handle::stdout(), Handle::stderr()), (Ok(stdout), Ok(stderr)) if stdout == stderr)
    } else {
        io::stdout().is_terminal() && io::stderr().is_terminal()
    }
}

/// The regular files that stdout and stderr write to, and when each was created.
pub(crate) struct OutputFiles(Vec<(Handle, Option<SystemTime>)>);

impl OutputFiles {
    pub(crate) fn find() -> Self {
        let regular = |stream: Handle| {
            let metadata = stream.as_file().metadata().ok().filter(Metadata::is_file)?;
            Some((stream, metadata.created().ok()))
        };
        Self([Handle::stdout(), Handle::stderr()].into_iter().flatten().filter_map(regular).collect())
    }

    pub(crate) fn include_file(&self, path: &Path, metadata: &Metadata) -> bool {
        self.0.iter().any(|(output, created)| {
            // This spares opening nearly every other file.
            let differs_in_age = created.zip(metadata.created().ok()).is_some_and(|(a, b)| a != b);
            !differs_in_age && Handle::from_path(path).is_ok_and(|file| file == *output)
        })
    }

    pub(crate) fn include_stdin(&self) -> bool {
        STREAMS_HAVE_IDENTITY
            && self.0.iter().any(|(output, _)| Handle::stdin().is_ok_and(|stdin| stdin == *output))
    }
}

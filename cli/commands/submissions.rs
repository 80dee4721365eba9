//! What `grade --each` and `play --each` share: one command that runs many people's programs.

use std::{
    ffi::{OsStr, OsString},
    path::Path,
};

/// What a submission's path replaces.
pub(crate) const PLACEHOLDER: &str = "{}";

pub(crate) fn has_placeholder(word: &OsStr) -> bool {
    word.to_str().is_some_and(|text| text.contains(PLACEHOLDER))
}

/// Why this command cannot tell one submission from another.
pub(crate) fn fault(command: &[OsString]) -> Option<&'static str> {
    let has_place = command.iter().any(|word| has_placeholder(word));
    (!has_place).then_some("the command needs a {} for the path of each submission, as in `-- python3 {}`")
}

/// The command that runs one submission.
pub(crate) fn command_for(command: &[OsString], path: &Path) -> Vec<OsString> {
    // As the program itself, a bare name would be looked for in PATH.
    let program = filled(&command[0], &Path::new(".").join(path));
    [program].into_iter().chain(command[1..].iter().map(|word| filled(word, path))).collect()
}

/// The word, with the path in place of each placeholder.
pub(crate) fn filled(word: &OsStr, path: &Path) -> OsString {
    let Some(text) = word.to_str() else { return word.into() };
    text.split(PLACEHOLDER).map(OsString::from).collect::<Vec<_>>().join(path.as_os_str())
}

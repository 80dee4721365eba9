//! The folders of the source import one way.

use std::fs;

use walkdir::WalkDir;

const LAYERS: [(&str, &[&str]); 8] = [
    ("rules", &[]),
    ("tape", &["rules"]),
    ("play", &["rules", "tape"]),
    ("live", &["rules", "tape", "play"]),
    ("input", &[]),
    ("format", &["rules", "tape", "play"]),
    ("replay", &["rules", "tape", "play", "input", "format"]),
    ("record", &["rules", "play", "input", "format", "replay"]),
];

/// Returns the first name of a path, or of each path in a list such as `{rules::Grid, tape::{Run, Tape}}`.
fn first_names(path: &str) -> Vec<&str> {
    fn name(text: &str) -> &str {
        text.trim_start().split(|c: char| !c.is_alphanumeric() && !"_*".contains(c)).next().unwrap_or("")
    }
    if !path.starts_with('{') {
        return vec![name(path)];
    }
    let mut names = Vec::new();
    let mut depth = 0;
    for (index, character) in path.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (0, _) => break,
            (1, '{' | ',') => names.push(name(&path[index + 1..])),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// Returns the names at the crate's root that a module uses, in an import or in a path in its code. The module is
/// `depth` levels below the root, so that many `super`s reach the root too. Comments and unit tests are left out.
fn names_at_root(source: &str, depth: usize) -> Vec<String> {
    let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code =
        source.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let roots = ["crate::".to_owned(), "super::".repeat(depth)];
    roots.iter().flat_map(|root| code.split(root).skip(1)).flat_map(first_names).map(String::from).collect()
}

#[test]
fn every_way_to_name_another_layer_is_seen() {
    for code in [
        "use crate::replay::Batch;",
        "fn f() {\n    use crate::{\n        replay::{Batch, Event},\n    };\n}",
        "pub(crate) use crate::replay;",
        "fn f(batch: crate::replay::Batch) {}",
        "use super::super::replay::Batch;",
        "/// See [`crate::live`].\nuse crate::replay;\n#[cfg(test)]\nmod tests {\n    use crate::live;\n}",
    ] {
        assert_eq!(names_at_root(code, 2), ["replay"], "{code}");
    }
    assert_eq!(names_at_root("use crate::{play::{a, b}, tape, Input};", 2), ["play", "tape", "Input"]);
}

#[test]
fn each_layer_uses_only_those_below_it() {
    for (layer, below) in LAYERS {
        let paths = WalkDir::new(format!("src/{layer}")).into_iter().map(|entry| entry.unwrap().into_path());
        for path in paths.filter(|path| path.is_file() && !path.to_string_lossy().contains("tests")) {
            let depth = path.components().count() - 1 - usize::from(path.ends_with("mod.rs"));
            for name in names_at_root(&fs::read_to_string(&path).unwrap(), depth) {
                assert!(name == layer || below.contains(&&*name), "{path:?} uses {name}");
            }
        }
    }
}

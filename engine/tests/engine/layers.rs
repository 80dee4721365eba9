//! The folders of the source import one way.

use std::fs;

use walkdir::WalkDir;

const LAYERS: [(&str, &[&str]); 10] = [
    ("rules", &[]),
    ("tape", &["rules"]),
    ("play", &["rules", "tape"]),
    ("live", &["rules", "tape", "play"]),
    ("grading", &["rules", "play", "live"]),
    ("input", &[]),
    ("format", &["rules", "tape", "play"]),
    ("replay", &["rules", "tape", "play", "input", "format"]),
    ("record", &["play", "input", "format", "replay"]),
    ("review", &["rules", "tape", "play", "format", "replay"]),
];

/// The first name of each branch of an import.
fn roots(import: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_between_branches = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0 && character == ','
    };
    let branches = import.trim_start_matches('{').split(is_between_branches);
    branches
        .filter_map(|branch| branch.trim().split([':', '}']).next())
        .filter(|root| !root.is_empty())
        .collect()
}

#[test]
fn each_layer_imports_only_from_those_below_it() {
    for (layer, below) in LAYERS {
        let paths = WalkDir::new(format!("src/{layer}")).into_iter().map(|entry| entry.unwrap().into_path());
        for path in paths.filter(|path| path.is_file() && !path.to_string_lossy().contains("tests")) {
            let source = fs::read_to_string(&path).unwrap();
            for import in source.split("\nuse crate::").skip(1).filter_map(|rest| rest.split(';').next()) {
                for root in roots(import) {
                    assert!(root == layer || below.contains(&root), "{path:?} imports {root}");
                }
            }
        }
    }
}

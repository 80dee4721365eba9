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
    ("review", &["rules", "tape", "play", "format", "replay"]),
];

#[test]
fn each_layer_imports_only_from_those_below_it() {
    for (layer, below) in LAYERS {
        let paths = WalkDir::new(format!("src/{layer}")).into_iter().map(|entry| entry.unwrap().into_path());
        for path in paths.filter(|path| path.is_file() && !path.to_string_lossy().contains("tests")) {
            let source = fs::read_to_string(&path).unwrap();
            for import in source.split("\nuse crate::").skip(1).filter_map(|rest| rest.split(';').next()) {
                // rustfmt puts each branch of a long import on a line of its own.
                let lines = if import.starts_with('{') { usize::MAX } else { 1 };
                let branches = import
                    .trim_start_matches('{')
                    .lines()
                    .take(lines)
                    .filter(|line| !line.starts_with("     "));
                for root in branches
                    .filter_map(|line| line.trim().split(':').next())
                    .filter(|root| !root.starts_with('}'))
                {
                    assert!(
                        root.is_empty() || root == layer || below.contains(&root),
                        "{path:?} imports {root}"
                    );
                }
            }
        }
    }
}

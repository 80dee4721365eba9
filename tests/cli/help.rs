//! What `--help` says.

use crate::{run, snapshot_text};

#[test]
fn each_command_starts_its_help_with_its_summary() {
    let mut pages = String::new();
    let mut commands = vec![(String::new(), String::new())];
    while let Some((command, summary)) = commands.pop() {
        // On Windows the program's name has an ending.
        let page = run(&format!("{command} --help"), "").out.replace("tilt2048.exe", "tilt2048");
        assert!(page.starts_with(&summary), "{command}: {page}");
        let listed = page.lines().skip_while(|&line| line != "Commands:").skip(1);
        let listed: Vec<_> = listed.map_while(|line| line.trim().split_once(' ')).collect();
        for (name, summary) in listed.into_iter().rev().filter(|&(name, _)| name != "help") {
            commands.push((format!("{command} {name}"), summary.trim().into()));
        }
        pages += &format!("$ tilt2048{command} --help\n{page}\n");
    }
    snapshot_text("help", &pages);
}

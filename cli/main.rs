//! The `tilt2048` command.

fn main() -> std::process::ExitCode {
    // On Windows, a program expands `*.vrs` by itself.
    let arguments = cfg_select! {
        windows => { wild::args_os() }
        _ => { std::env::args_os() }
    };
    tilt2048::run(arguments).into()
}

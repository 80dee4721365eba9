//! The `tilt2048` command.

fn main() -> std::process::ExitCode {
    tilt2048::run(tilt2048::arguments()).into()
}

//! One game as a web page. The page only draws: every position in it comes from the engine.

mod film;
mod forgery;
mod moments;
mod review;
mod values;

use std::{
    fs::{self, File},
    io::Read,
    num::{NonZeroU64, NonZeroUsize},
    path::{Path, PathBuf},
};

use same_file::Handle;
use tilt2048_engine::{Event, Report, Rules};

use self::{
    film::{Film, Frames},
    review::Review,
};
use super::{
    inputs::{self, Inputs, Reading, STDIN},
    searches::Measuring,
};
use crate::output::{
    console::Console,
    page::{Page, escaped},
    save::save,
};

const TEMPLATE: &str = include_str!("viewer.html");
const STYLE: &str = include_str!("viewer.css");

/// The modules of the page's script, each after those that it imports.
const MODULES: [&str; 6] = [
    include_str!("text.js"),
    include_str!("game.js"),
    include_str!("board.js"),
    include_str!("position.js"),
    include_str!("overview.js"),
    include_str!("viewer.js"),
];

/// This tag is near the top of every page, and shows that `view` wrote it.
const SIGNATURE: &str = r#"<meta name="generator" content="tilt2048">"#;

/// What comes just before the JSON of a page's game.
const DATA_START: &str = r#"id="data">"#;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  $ tilt2048 view games.txt --game 3 --output best.html")]
#[command(mut_arg("game", |game| game.help("Show game N, counted from 1 [default: 1]")))]
#[command(mut_group("Measuring", |group| group.args(["ply", "weights", "goal", "depth", "max_memory"]).requires("analyse")))]
pub(crate) struct Args {
    /// A file of games, in any format, perhaps in gzip; - is stdin
    path: PathBuf,
    /// Write to FILE; - is stdout [default: the input's name with .html, in the present folder]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show the mistakes, and the value of each direction on each board
    #[arg(long, alias = "analyze")]
    pub(crate) analyse: bool,
    /// Play a script as `replay` does, so that an illegal step is no failure; not with --analyse
    #[arg(long, conflicts_with = "analyse")]
    lenient: bool,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    reading: Reading,
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let output = args.output.clone().unwrap_or_else(|| args.default_output());
    if let Some((path, reason)) = args.objection(&output) {
        return console.fail(escaped(&path.to_string_lossy()), reason);
    }
    let Some(analyser) = args.measuring.analyser(console) else { return };
    let Some(film) = read_game(args, threads, console) else { return };
    if film.is_too_long() {
        let reason =
            format_args!("the game has more than the {} moves that a page can hold", film::MAX_MOVES);
        return console.fail(escaped(&args.path.to_string_lossy()), reason);
    }
    if args.output.is_none()
        && let Some(reason) = obstacle(&output, &film)
    {
        let advice = "choose an --output, or name this file there to replace it";
        return console.fail(escaped(&output.to_string_lossy()), format_args!("{reason}; {advice}"));
    }
    let page = match args.analyse.then(|| Review::of(&film.game, &analyser, console)).transpose() {
        Ok(review) => html(&film, review.as_ref(), args),
        Err(error) => {
            return console
                .fail(escaped(&args.path.to_string_lossy()), args.measuring.memory.explain(&error));
        }
    };
    if output == Path::new(STDIN) {
        console.text(&page);
        return;
    }
    let name = output.to_string_lossy();
    match save(&output, &page) {
        Ok(()) => console.remark(format_args!("wrote {}", escaped(&name))),
        Err(error) => console.fail(escaped(&name), error),
    }
}

impl Args {
    fn game(&self) -> NonZeroU64 {
        self.reading.game.unwrap_or(NonZeroU64::MIN)
    }

    /// Returns the input's name without its folders, which a reader of the page should not see.
    fn file_name(&self) -> Option<&Path> {
        self.path.file_name().filter(|_| self.path != Path::new(STDIN)).map(Path::new)
    }

    fn default_output(&self) -> PathBuf {
        let name = self.file_name().unwrap_or(Path::new("game"));
        let unzipped = if name.extension().is_some_and(|last| last == "gz") {
            name.with_extension("")
        } else {
            name.into()
        };
        let mut output = unzipped.with_extension("").into_os_string();
        output.push(self.reading.game.map_or(".html".into(), |game| format!("-{game}.html")));
        output.into()
    }

    /// Whether this regular file is the input, under any name.
    fn reads(&self, file: &Path) -> bool {
        let input = if self.path == Path::new(STDIN) {
            Handle::stdin()
        } else if self.path.is_file() {
            Handle::from_path(&self.path)
        } else {
            // Opening a pipe could wait, or cost it its writer.
            return false;
        };
        matches!((input, Handle::from_path(file)), (Ok(input), Ok(file)) if input == file)
    }

    /// Returns a reason to refuse the command before reading, with the path that it is about.
    fn objection<'a>(&'a self, output: &'a Path) -> Option<(&'a Path, &'static str)> {
        if self.path.is_dir() {
            Some((&self.path, inputs::IS_A_FOLDER))
        } else if output != Path::new(STDIN) && output.is_file() && self.reads(output) {
            Some((output, "this is the input; choose another --output"))
        } else {
            None
        }
    }
}

/// Why a file must not be replaced unasked. Only a page of the same game may be.
fn obstacle(path: &Path, film: &Film) -> Option<&'static str> {
    let is_page = |file: File| {
        let mut top = Vec::new();
        file.take(1024).read_to_end(&mut top).is_ok() && String::from_utf8_lossy(&top).contains(SIGNATURE)
    };
    let shows_film = |page: String| {
        let data = page.split_once(DATA_START).and_then(|(_, rest)| rest.split_once("</script>"));
        data.is_some_and(|(data, _)| film.is_game_of(data))
    };
    if !path.is_file() {
        None
    } else if !File::open(path).is_ok_and(is_page) {
        Some("this file is in the way, and is not a page from `view`")
    } else if !fs::read_to_string(path).is_ok_and(shows_film) {
        Some("this is the page of another game")
    } else {
        None
    }
}

/// The game as far as it is good. `None`, after a message, if it has no board or could not be read.
fn read_game(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) -> Option<Film> {
    let inputs = Inputs::one(&args.path, &args.reading);
    let rules = if args.lenient { Rules::Lenient } else { Rules::Strict };
    let replayer = inputs.replayer(threads).only_game(args.game()).rules(rules).passages(true);
    let digest = |report: &Report, frames: &mut Frames, page: &mut Page| {
        frames.add(report);
        if let Event::Failed(error) = &report.event {
            inputs::reject_strictly(report, error, inputs::TRY_LENIENT, page);
        }
    };
    let mut frames = Frames::default();
    inputs.run(&replayer, console, digest, |more, _| frames.append(more));
    frames.into_film()
}

/// Joins the modules into one, since the page loads no other file. So each import must be on one line, and no two
/// modules may declare the same name.
fn script() -> String {
    let lines = MODULES.into_iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).map(|line| line.trim_start_matches("export ")).collect()
}

fn html(film: &Film, review: Option<&Review>, args: &Args) -> String {
    let name = args.file_name().map(|name| escaped(&name.to_string_lossy()).into_owned());
    // With no `<` in it, nothing in the data can end its element.
    let data = film.to_json(name.as_deref(), args.game().get(), review).replace('<', r"\u003c");
    // The data goes in last, so that nothing in it is taken for a mark.
    let parts = [
        ("{{title}}", &*film.title()),
        ("/*{{style}}*/", STYLE),
        ("/*{{script}}*/", &script()),
        ("{{data}}", &data),
    ];
    parts.into_iter().fold(TEMPLATE.into(), |page: String, (mark, text)| page.replacen(mark, text, 1))
}

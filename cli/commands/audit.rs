use std::num::NonZeroUsize;

use tilt2048_engine::{Event, Report};
use tilt2048_review::audit::{Auditor, Evidence, Finding};

use super::inputs::{self, Inputs};
use crate::output::{
    console::Console,
    numbers::Counted,
    page::{CAUTION, Page, Status, escaped},
    record::{Form, FormFlags},
};

const COLUMNS: &str = "kind file game message other.file other.game moves pairs";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  $ tilt2048 audit submissions/")]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    form: FormFlags,
    /// Expect a spawn to be a 4 with this chance [default: 0.1]
    #[arg(long, value_name = "P", value_parser = chance, allow_negative_numbers = true)]
    four_chance: Option<f64>,
}

fn chance(text: &str) -> Result<f64, &'static str> {
    let chance = text.parse().ok().filter(|&chance| Auditor::new().four_chance(chance).is_ok());
    chance.ok_or("expected a chance from 0 to 1, such as 0.1")
}

pub(crate) fn run(args: &Args, threads: Option<NonZeroUsize>, console: &mut Console) {
    let auditor = args.four_chance.map_or(Ok(Auditor::new()), |chance| Auditor::new().four_chance(chance));
    let mut auditor = auditor.expect("the chance has been checked");
    let digest = |report: &Report, (evidence, games): &mut (Evidence, u64), page: &mut Page| {
        evidence.add(report);
        match &report.event {
            Event::Finished(_) => *games += 1,
            Event::Failed(error) => inputs::reject(report, error, page),
            _ => {}
        }
    };
    let form = args.form.start(&[COLUMNS], console);
    let mut games = 0;
    let mut findings = 0;
    let mut print = |found: Vec<Finding>, page: &mut Page| {
        findings += found.len() as u64;
        found.iter().for_each(|finding| print_finding(finding, form.as_ref(), page));
    };
    args.inputs.run(
        &Auditor::prepare(args.inputs.replayer(threads)),
        console,
        digest,
        |(evidence, more), console| {
            games += more;
            print(auditor.weigh(evidence), console);
        },
    );
    print(auditor.finish(), console);
    // Silence would look the same as an audit of nothing.
    if form.is_none() {
        console.remark(format_args!("{} in {}", Counted(findings, "finding"), Counted(games, "legal game")));
    }
}

fn print_finding(finding: &Finding, form: Option<&Form>, page: &mut Page) {
    let Finding { kind, file, game, message, other, pairs, .. } = finding;
    page.status = page.status.max(Status::BadGame);
    if let Some(form) = form {
        return form.print(page, |record| record.fields_of(finding));
    }
    let is_mutual = !pairs.is_empty();
    if let Some(other) = other.as_ref().filter(|_| is_mutual) {
        print_subject(&other.file, other.game, page).text(" and ");
    }
    print_subject(file, *game, page).text(": ").styled(CAUTION, kind.name());
    if let Some(other) = other.as_ref().filter(|_| !is_mutual) {
        print_subject(&other.file, other.game, page.text(" of "));
    }
    page.text(": ").text(message).text("\n");
}

fn print_subject<'a>(file: &str, game: Option<u64>, page: &'a mut Page) -> &'a mut Page {
    page.text(&escaped(file));
    if let Some(game) = game {
        page.text(" game ").number(game);
    }
    page
}

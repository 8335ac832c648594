use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use serde::Serialize;

use super::report::{self, Entry};
use super::{Outcome, output};
use crate::diagnostics::{self, CHECKS, Finding, Plan, Tier};
use crate::document::{Opened, Overwrite};
use crate::edit::{self, Delta, LimitErrors, Rules, Targets};
use crate::scene::{Progress, Scene, count_vertices};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb, .gltf or .vrm file
    file: PathBuf,
    /// The file to write; its extension chooses between .glb and .gltf
    #[arg(short, long, value_name = "OUT", required_unless_present = "dry_run")]
    output: Option<PathBuf>,
    /// Make just these repairs
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = PossibleValuesParser::new(CHECKS.map(|check| check.code)))]
    only: Vec<String>,
    /// Also repair stray weights, split seams, bind matrices and flipped keys
    #[arg(long, conflicts_with = "only")]
    all: bool,
    /// Leave at most this many influences on a vertex
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    limit: Option<u16>,
    /// How --limit chooses them
    #[arg(long, value_enum, value_name = "METHOD", default_value = "fit", requires = "limit")]
    limit_method: LimitMethod,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum LimitMethod {
    /// The joints and weights that best reproduce the motion
    Fit,
    /// The largest weights, rescaled
    Top,
}

#[derive(Serialize)]
struct Report {
    /// `None` in a dry run.
    output: Option<String>,
    repaired: Vec<Entry>,
    unrepaired: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<Limit>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Limit {
    influences: usize,
    method: LimitMethod,
    vertices_changed: usize,
    /// Not worked out for `--limit-method top`.
    fit: Option<LimitErrors>,
    top: LimitErrors,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Opened { document, scene, .. } = super::open(&arguments.file)?;
    let plan = match &arguments.only[..] {
        [] => diagnostics::repairable(if arguments.all { Tier::All } else { Tier::Safe }),
        codes => Plan::only(|code| codes.iter().any(|each| each == code)),
    };
    let mut fixed = diagnostics::fix(&scene, &Rules::default(), &plan, &Progress::default())
        .ok_or("the repair was cancelled")?;
    let limit = arguments.limit.map(|count| limit(&mut fixed.scene, count.into(), arguments.limit_method));
    // Other weights can bring a fault to light, and a second run must find nothing left to do.
    if limit.is_some() {
        let again = diagnostics::fix(
            &fixed.scene,
            &Rules::default().capped(arguments.limit.map_or(usize::MAX, usize::from)),
            &plan,
            &Progress::default(),
        )
        .ok_or("the repair was cancelled")?;
        fixed.scene = again.scene;
        fixed.repaired.extend(again.repaired);
    }
    let (left, rig) = (plan.left_in(&fixed.scene), &scene.rig);
    let destination = arguments.output.as_ref().filter(|_| !arguments.dry_run);
    let mut notes = destination
        .map(|path| document.save(&fixed.scene, path, Overwrite::IfUnchanged))
        .transpose()?
        .map_or_else(Vec::new, |saved| saved.notes);
    if arguments.limit.is_none() && arguments.only.iter().any(|code| code == "influence-limit") {
        notes.push("influence-limit depends on the engine: say how many it reads with --limit N".to_owned());
    }
    let written = destination.map(|path| path.display().to_string());
    if arguments.json {
        let entries =
            |findings: &[Finding]| findings.iter().map(|finding| Entry::new(rig, finding)).collect();
        return output::json(Report {
            output: written,
            repaired: entries(&fixed.repaired),
            unrepaired: entries(&left),
            limit,
            notes,
        });
    }
    let plain = |line: String| (None, line);
    let mut lines = vec![plain(
        if fixed.repaired.is_empty() && left.is_empty() {
            "Nothing to repair."
        } else if fixed.repaired.is_empty() {
            "No repair to make."
        } else if arguments.dry_run {
            "Would repair:"
        } else {
            "Repaired:"
        }
        .to_owned(),
    )];
    lines.extend(report::text(rig, &fixed.repaired, |_| Vec::new()));
    if let Some(Limit { influences, vertices_changed, fit, top, .. }) = limit {
        lines.push(plain(format!(
            "Limited {} to {influences} influences. Their distance from the true motion:",
            count_vertices(vertices_changed)
        )));
        lines.extend(fit.map(|fit| plain(format!("  by best fit: {fit}"))));
        lines.push(plain(format!("  by the largest {influences}: {top}")));
    }
    lines.extend((!left.is_empty()).then(|| plain("Not repaired:".to_owned())));
    lines.extend(report::text(rig, &left, |group| vec![report::cure(group)]));
    lines.push(plain(
        written.map_or("Dry run: nothing was written.".to_owned(), |path| format!("Wrote {path}")),
    ));
    output::coloured_lines(lines.into_iter().chain(notes.into_iter().map(|note| plain(format!("  {note}")))))
}

fn limit(scene: &mut Scene, count: usize, method: LimitMethod) -> Limit {
    let (before, rules, vertices) = (scene.clone(), Rules::default(), Targets::everything(scene).vertices);
    let largest = edit::top_limit(&before, &rules, &vertices, count);
    let fitted = (method == LimitMethod::Fit)
        .then(|| edit::fit_limit(&before, &rules, &vertices, count, &Progress::default()))
        .flatten();
    *scene = fitted.clone().unwrap_or_else(|| largest.clone());
    let [chosen, top] = LimitErrors::of(&before, &vertices, count, [scene, &largest]);
    Limit {
        influences: count,
        method,
        vertices_changed: Delta::between(&before, scene).vertex_count(),
        fit: fitted.map(|_| chosen),
        top,
    }
}

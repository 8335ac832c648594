use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use serde::Serialize;

use super::lookup;
use super::output::Line;
use super::renames::{Renamed, Renames};
use super::report::{self, Entry};
use super::{Outcome, output};
use crate::diagnostics::{self, CHECKS, Finding, FixRequest, Fixed, LimitMethod, Limited, Unmet};
use crate::document::{Opened, Overwrite};
use crate::edit::{self, Rules};
use crate::pose::Engine;
use crate::scene::{Progress, count_vertices};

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
    /// Also repair stray weights, split seams, bind matrices, flipped or unordered keys, mesh transforms, duplicate skeletons and inside-out pieces
    #[arg(long, conflicts_with = "only")]
    all: bool,
    /// Also make the file right for this engine: fit the influences and bones to its limits, and undo compression that it lacks
    #[arg(long, value_name = "E", default_value = "gltf", hide_default_value = true, value_parser = lookup::engine)]
    engine: Engine,
    /// Leave at most this many influences on a vertex
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    limit: Option<u16>,
    /// How --limit chooses them
    #[arg(long, value_enum, value_name = "METHOD", default_value = "fit", requires = "limit")]
    limit_method: LimitMethod,
    #[command(flatten)]
    renames: Renames,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// `None` in a dry run.
    output: Option<String>,
    engine: &'static str,
    repaired: Vec<Entry>,
    unrepaired: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<Limited>,
    renamed: Vec<Renamed>,
    notes: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Opened { document, scene, .. } = super::open(&arguments.file)?;
    let new_names = arguments.renames.look_up(&scene.rig)?;
    let renamed: Vec<Renamed> = new_names.iter().map(|each| Renamed::new(&scene.rig, each)).collect();
    let scene = edit::rename(&scene, &new_names)?;
    let request = FixRequest {
        only: &arguments.only,
        all: arguments.all,
        engine: arguments.engine,
        limit: arguments.limit.map(|count| (count.into(), arguments.limit_method)),
    };
    let plan = request.plan();
    let fixed = diagnostics::fix(&scene, &Rules::default(), &plan, &Progress::default())
        .ok_or("the repair was cancelled")?;
    let left = plan.left_in(&fixed.scene);
    let destination = arguments.output.as_ref().filter(|_| !arguments.dry_run);
    let mut notes = match destination {
        Some(path) => document.save(&fixed.scene, path, Overwrite::IfUnchanged)?.notes,
        None => Vec::new(),
    };
    notes.extend(request.unmet_code().map(|unmet| match unmet {
Unmet::InfluenceLimit => "influence-limit depends on the engine: name it with --engine E, or say how many it reads with --limit N".to_owned(),
Unmet::Engine(code) => format!("{code} depends on the engine: name it with --engine E"),
}));
    let written = destination.map(|path| path.display().to_string());
    if arguments.json {
        return output::json(Report {
            output: written,
            engine: arguments.engine.name,
            repaired: fixed
                .repaired
                .iter()
                .map(|finding| Entry::repaired(&fixed.scene.rig, finding))
                .collect(),
            unrepaired: left.iter().map(|finding| Entry::new(&fixed.scene.rig, finding)).collect(),
            limit: fixed.limited,
            renamed,
            notes,
        });
    }
    let mut lines = describe(arguments, &fixed, &left);
    lines.extend(renamed.iter().map(|each| each.sentence().into()));
    lines.push(
        written.map_or("Dry run: nothing was written.".to_owned(), |path| format!("Wrote {path}")).into(),
    );
    lines.extend(notes.into_iter().map(|note| format!("  {note}").into()));
    output::lines(lines)
}

fn describe(arguments: &Arguments, fixed: &Fixed, left: &[Finding]) -> Vec<Line> {
    let rig = &fixed.scene.rig;
    let heading = match (fixed.repaired.is_empty(), left.is_empty()) {
        (true, true) => "Nothing to repair.",
        (true, false) => "No repair to make.",
        _ if arguments.dry_run => "Would repair:",
        _ => "Repaired:",
    };
    let mut lines = vec![Line::from(heading.to_owned())];
    lines.extend(report::text(rig, &fixed.repaired, |finding| {
        Vec::from_iter(
            finding.is_judgement().then(|| "This repair is a judgement, so look at the result.".to_owned()),
        )
    }));
    if let Some(Limited { influences, vertices_changed, fit, top, .. }) = fixed.limited {
        let vertices = count_vertices(vertices_changed);
        lines.push(
            format!("Limited {vertices} to {influences} influences. Their distance from the true motion:")
                .into(),
        );
        lines.extend(fit.map(|fit| format!("  by best fit: {fit}").into()));
        lines.push(format!("  by the largest {influences}: {top}").into());
    }
    lines.extend((!left.is_empty()).then(|| "Not repaired:".to_owned().into()));
    lines.extend(report::text(rig, left, |finding| vec![report::cure(finding, arguments.engine)]));
    lines
}

//! Files that the chosen engine cannot load. `docs/engines.md` lists the causes.

use super::joint_limit;
use crate::diagnostics::finding::{by_rework, vertices_of};
use crate::diagnostics::rows::{having, sites_where};
use crate::diagnostics::{Check, Finding, Repair, Severity, Study, Tier, View};
use crate::edit::skeleton::{SkeletonEdit, require_whole_skins};
use crate::edit::{Rules, tidy};
use crate::pose::BeyondLimit;
use crate::scene::{Feature, Progress, SET_WIDTH, Scene, WeightFormat, listed};

pub static CHECK: Check = Check {
    code: "engine-refuses",
    title: "The engine cannot load the file",
    severity: Severity::Error,
    why: "The engine's loader lacks this, so nothing of the file appears.",
    cure: "Store the same data as plain glTF. The file may grow, and no vertex moves.",
    view: View::Skeletons,
    find,
    repair: Repair::exact(Tier::Engine, "Make it load", repair),
};

fn find(study: &Study) -> Vec<Finding> {
    let (storage, engine) = (&study.rig.storage, study.engine);
    let lacking = engine.loader.lacks.iter().filter(|feature| storage.features.contains(feature));
    let mut findings: Vec<Finding> = lacking
        .map(|&feature| {
            let name = feature.extension().map_or(String::new(), |name| format!(" ({name})"));
            let message =
                format!("The file has {}{name}, which {} cannot load", feature.describe(), engine.label);
            Finding { features: vec![feature], ..CHECK.finding(message) }
        })
        .collect();
    if let Some(pointer) =
        storage.other_pointer.as_ref().filter(|_| engine.loader.lacks.contains(&Feature::NodePointers))
    {
        let message = format!("{} cannot load a channel without a node, and {pointer}", engine.label);
        findings
            .push(unmendable(message, "Plain glTF cannot animate this. Export without animation pointers."));
    }
    findings.extend(strict_loading(study));
    findings.extend(beyond_limits(study));
    findings.extend(zero_rows(study));
    findings
}

fn unmendable(message: String, cure: &str) -> Finding {
    Finding { tier: None, cure: cure.to_owned(), ..CHECK.finding(message) }
}

fn strict_loading(study: &Study) -> Vec<Finding> {
    let (storage, label) = (&study.rig.storage, study.engine.label);
    let Some(known) = study.engine.loader.strict_extensions else { return Vec::new() };
    let unknown: Vec<&str> =
        storage.other_required.iter().map(String::as_str).filter(|name| !known.contains(name)).collect();
    let required = (!unknown.is_empty()).then(|| {
        let message =
            format!("The file requires {}, which {label} does not accept", listed(unknown.into_iter()));
        unmendable(message, "Export so that the extension is not required.")
    });
    let malformed = storage.strict_fault.as_ref().map(|fault| Finding {
        why: format!("{label} reads glTF strictly, and stops at the first fault."),
        ..unmendable(
            format!("{label}'s loader stops at: {fault}"),
            "Mend that place in the file, or export it again.",
        )
    });
    required.into_iter().chain(malformed).collect()
}

fn beyond_limits(study: &Study) -> Vec<Finding> {
    let (rig, engine) = (study.rig, study.engine);
    let mut findings = Vec::new();
    if let Some(limit) = engine.joints.filter(|limit| limit.beyond == BeyondLimit::Aborts) {
        for (at, skin) in rig.skins.iter().enumerate().filter(|(_, skin)| skin.joints.len() > limit.most) {
            let message = format!(
                "Skin {at} has {} bones, and {} aborts above {}",
                skin.joints.len(),
                engine.label,
                limit.most
            );
            let finding = Finding {
                skin: Some(at),
                why: "The whole program stops while it loads the file.".to_owned(),
                cure: joint_limit::CHECK.cure.to_owned(),
                ..CHECK.finding(message)
            };
            findings
                .push(finding.mended_by(SkeletonEdit::FitSkins(limit.most), require_whole_skins(rig).err()));
        }
    }
    if let Some(most) = engine.loader.most_morph_targets {
        for (at, mesh) in rig.meshes.iter().enumerate().filter(|(_, mesh)| mesh.morph_names.len() > most) {
            let message = format!(
                "Mesh {at} has {} morph targets, and {} loads {most}",
                mesh.morph_names.len(),
                engine.label
            );
            findings.push(unmendable(message, "Export fewer morph targets, or split the mesh."));
        }
    }
    findings
}

fn zero_rows(study: &Study) -> Vec<Finding> {
    if !study.engine.loader.hangs_on_zero_floats {
        return Vec::new();
    }
    let sites = sites_where(study, |weights, vertex, skin| {
        skin.is_some()
            && weights.format() == WeightFormat::Float
            && weights.slots(vertex).take(SET_WIDTH).all(|each| each.weight == 0.0)
    });
    let finding = |site| Finding {
        why: format!(
            "{} divides by their sum, and the NaN that results hung the GPU that it was tried on.",
            study.engine.label
        ),
        cure: "Give them weights in the first four slots.".to_owned(),
        ..having(study, &CHECK, site, "only zeros in the four float weights that are read")
    };
    sites.into_iter().map(finding).collect()
}

pub(super) fn repair(scene: &Scene, rules: &Rules, findings: &[&Finding], progress: &Progress) -> Scene {
    let (filled, _) = tidy(scene, rules, vertices_of(findings));
    let fitted = by_rework(&filled, rules, findings, progress);
    let features: Vec<Feature> =
        findings.iter().flat_map(|finding| finding.features.iter().copied()).collect();
    if features.is_empty() { fitted } else { fitted.with_rig(|rig| rig.store_plainly(&features)) }
}

//! Files that the chosen engine cannot load. `docs/engines.md` lists the causes.

use super::joint_limit;
use crate::checks::finding::{by_rework, vertices_of};
use crate::checks::rows::{having, sites_where};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::engines::{BeyondLimit, Engine};
use crate::model::{Feature, SET_WIDTH, Scene, WeightFormat};
use crate::ops::skeleton::{SkeletonEdit, require_whole_skins};
use crate::ops::{Rules, tidy};
use crate::progress::Progress;
use crate::text::listed;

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

fn find(context: &CheckContext) -> Vec<Finding> {
    let (storage, engine) = (&context.rig.storage, context.engine);
    let lacking = engine
        .loader
        .lacks
        .iter()
        .filter(|feature| storage.features.contains(feature));
    let mut findings: Vec<Finding> = lacking
        .map(|&feature| {
            let name = feature
                .extension()
                .map_or(String::new(), |name| format!(" ({name})"));
            let message = format!(
                "The file has {}{name}, which {} cannot load",
                feature.describe(),
                engine.label
            );
            let why = consequence(feature, engine).unwrap_or(CHECK.why).to_owned();
            Finding {
                features: vec![feature],
                why,
                ..CHECK.finding(message)
            }
        })
        .collect();
    if let Some(pointer) = storage
        .other_pointer
        .as_ref()
        .filter(|_| engine.loader.lacks.contains(&Feature::NodePointers))
    {
        let message = format!(
            "{} cannot load a channel without a node, and {pointer}",
            engine.label
        );
        findings.push(unmendable(
            message,
            "Plain glTF cannot animate this. Export without animation pointers.",
        ));
    }
    findings.extend(unknown_extensions(context));
    findings.extend(strict_fault(context));
    findings.extend(beyond_limits(context));
    findings.extend(zero_rows(context));
    findings
}

fn unmendable(message: String, cure: &str) -> Finding {
    Finding {
        tier: None,
        cure: cure.to_owned(),
        ..CHECK.finding(message)
    }
}

/// For a feature whose lack does something else than to stop the whole file.
fn consequence(feature: Feature, engine: Engine) -> Option<&'static str> {
    match feature {
        Feature::JpegTextures => Some(
            "JPEG is not among Bevy's default features. Without `jpeg`, an embedded one stops \
             the whole file, and one beside it stays blank.",
        ),
        Feature::FansAndLoops if !engine.loader.is_strict => {
            Some("The engine reads them as plain lists, so it draws the wrong triangles and lines.")
        }
        Feature::SparseData => Some(
            "glTFast logs an error and ignores the sparse values, or stops where there are no \
             others.",
        ),
        _ => None,
    }
}

/// One finding for those that can be made optional, and one for those that cannot.
fn unknown_extensions(context: &CheckContext) -> Vec<Finding> {
    let Some(known) = context.engine.loader.known_extensions else {
        return Vec::new();
    };
    let required = &context.rig.storage.other_required;
    let mut findings = Vec::new();
    for holds_data in [false, true] {
        let names = required
            .iter()
            .filter(|each| each.holds_data == holds_data)
            .map(|each| each.name.as_str());
        let unknown: Vec<&str> = names.filter(|name| !known.contains(name)).collect();
        if unknown.is_empty() {
            continue;
        }
        let message = format!(
            "The file requires {}, which {} does not accept",
            listed(unknown.iter().copied()),
            context.engine.label
        );
        findings.push(if holds_data {
            unmendable(
                message,
                "The meshes or textures cannot be read without it. Export without the extension.",
            )
        } else {
            Finding {
                cure: "Make it optional. The engine then loads the file, and passes over what \
                     the extension adds."
                    .to_owned(),
                extensions: unknown.into_iter().map(str::to_owned).collect(),
                ..CHECK.finding(message)
            }
        });
    }
    findings
}

fn strict_fault(context: &CheckContext) -> Option<Finding> {
    let label = context.engine.label;
    let fault = context
        .rig
        .storage
        .strict_fault
        .as_ref()
        .filter(|_| context.engine.loader.is_strict)?;
    Some(Finding {
        why: format!("{label} reads glTF strictly, and stops at the first fault."),
        ..unmendable(
            format!("{label}'s loader stops at: {fault}"),
            "Mend that place in the file, or export it again.",
        )
    })
}

fn beyond_limits(context: &CheckContext) -> Vec<Finding> {
    let (rig, engine) = (context.rig, context.engine);
    let mut findings = Vec::new();
    if let Some(limit) = engine
        .joints
        .filter(|limit| limit.beyond == BeyondLimit::Aborts)
    {
        for (at, skin) in rig
            .skins
            .iter()
            .enumerate()
            .filter(|(_, skin)| skin.joints.len() > limit.most)
        {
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
            findings.push(finding.mended_by(
                SkeletonEdit::FitSkins(limit.most),
                require_whole_skins(rig).err(),
            ));
        }
    }
    if let Some(most) = engine.loader.most_morph_targets {
        for (at, mesh) in rig
            .meshes
            .iter()
            .enumerate()
            .filter(|(_, mesh)| mesh.morph_names.len() > most)
        {
            let message = format!(
                "Mesh {at} has {} morph targets, and {} loads {most}",
                mesh.morph_names.len(),
                engine.label
            );
            findings.push(unmendable(
                message,
                "Export fewer morph targets, or split the mesh.",
            ));
        }
    }
    findings
}

fn zero_rows(context: &CheckContext) -> Vec<Finding> {
    if !context.engine.loader.hangs_on_zero_floats {
        return Vec::new();
    }
    let sites = sites_where(context, |weights, vertex, skin| {
        skin.is_some()
            && weights.format() == WeightFormat::Float
            && weights
                .slots(vertex)
                .take(SET_WIDTH)
                .all(|each| each.weight == 0.0)
    });
    let finding = |site| Finding {
        why: format!(
            "{} divides by their sum, and the NaN that results hung the GPU that it was tried on.",
            context.engine.label
        ),
        cure: "Give them weights in the first four slots.".to_owned(),
        ..having(
            context,
            &CHECK,
            site,
            "only zeros in the four float weights that are read",
        )
    };
    sites.into_iter().map(finding).collect()
}

pub(in crate::checks::causes) fn repair(
    scene: &Scene,
    rules: &Rules,
    findings: &[&Finding],
    progress: &Progress,
) -> Scene {
    let (filled, _) = tidy(scene, rules, vertices_of(findings));
    let fitted = by_rework(&filled, rules, findings, progress);
    let features: Vec<Feature> = findings
        .iter()
        .flat_map(|finding| finding.features.iter().copied())
        .collect();
    let extensions: Vec<String> = findings
        .iter()
        .flat_map(|finding| finding.extensions.clone())
        .collect();
    fitted.with_rig(|rig| {
        rig.store_plainly(&features);
        rig.make_optional(&extensions);
    })
}

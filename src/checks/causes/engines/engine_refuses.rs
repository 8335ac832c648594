//! Files that the chosen engine cannot load. `docs/engines.md` lists the causes.

use super::joint_limit;
use crate::checks::finding::vertices_of;
use crate::checks::repair::by_their_edits;
use crate::checks::rows::{having, sites_where};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::engines::{BeyondLimit, Engine, JointLimit};
use crate::model::{Feature, SET_WIDTH, Scene, WeightFormat};
use crate::ops::Edit;
use crate::ops::morphs::edits::FitMorphs;
use crate::ops::skeleton::edits::FitSkins;
use crate::ops::skeleton::require_whole_skins;
use crate::ops::tidy;
use crate::ops::{Context, EditError, Edited};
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
    let mut findings = lacking_features(context);
    findings.extend(pointer_without_node(context));
    findings.extend(unknown_extensions(context));
    findings.extend(strict_fault(context));
    findings.extend(too_many_joints(context));
    findings.extend(too_many_morph_targets(context));
    findings.extend(zero_rows(context));
    findings
}

fn lacking_features(context: &CheckContext) -> Vec<Finding> {
    let engine = context.engine;
    let finding = |&feature: &Feature| {
        let name = feature
            .extension()
            .map_or(String::new(), |name| format!(" ({name})"));
        let message = format!(
            "The file has {}{name}, which {} cannot load",
            feature.describe(),
            engine.label
        );
        Finding {
            features: vec![feature],
            why: consequence(feature, engine).unwrap_or(CHECK.why).to_owned(),
            ..CHECK.finding(message)
        }
    };
    let is_used = |feature: &&Feature| context.rig.storage.features.contains(feature);
    engine
        .loader
        .lacks
        .iter()
        .filter(is_used)
        .map(finding)
        .collect()
}

fn pointer_without_node(context: &CheckContext) -> Option<Finding> {
    let engine = context.engine;
    if !engine.loader.lacks.contains(&Feature::NodePointers) {
        return None;
    }
    let pointer = context.rig.storage.other_pointer.as_ref()?;
    let message = format!(
        "{} cannot load a channel without a node, and {pointer}",
        engine.label
    );
    Some(unmendable(
        message,
        "Plain glTF cannot animate this. Export without animation pointers.",
    ))
}

fn unmendable(message: String, cure: &str) -> Finding {
    Finding {
        tier: None,
        cure: cure.to_owned(),
        ..CHECK.finding(message)
    }
}

/// Says what the lack of a feature does, where that is something else than to stop the whole file.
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

/// One finding for the unknown extensions that can be made optional, and one for those that cannot.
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
    if !context.engine.loader.is_strict {
        return None;
    }
    let label = context.engine.label;
    let fault = context.rig.storage.strict_fault.as_ref()?;
    Some(Finding {
        why: format!("{label} reads glTF strictly, and stops at the first fault."),
        ..unmendable(
            format!("{label}'s loader stops at: {fault}"),
            "Mend that place in the file, or export it again.",
        )
    })
}

fn too_many_joints(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let engine = context.engine;
    let Some(JointLimit {
        most,
        beyond: BeyondLimit::Aborts,
    }) = engine.joints
    else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for skin in rig.skin_ids() {
        let count = rig.skins[skin].joints.len();
        if count <= most {
            continue;
        }
        let message = format!(
            "Skin {skin} has {count} bones, and {} aborts above {most}",
            engine.label
        );
        let finding = Finding {
            skin: Some(skin),
            why: "The whole program stops while it loads the file.".to_owned(),
            cure: joint_limit::CHECK.cure.to_owned(),
            ..CHECK.finding(message)
        };
        let obstacle = require_whole_skins(rig).err();
        findings.push(finding.mended_by(FitSkins { most }, obstacle));
    }
    findings
}

fn too_many_morph_targets(context: &CheckContext) -> Vec<Finding> {
    let Some(most) = context.engine.loader.most_morph_targets else {
        return Vec::new();
    };
    let label = context.engine.label;
    let mut findings = Vec::new();
    for mesh in context.rig.mesh_ids() {
        let count = context.rig.meshes[mesh].morph_names.len();
        if count > most {
            let message =
                format!("Mesh {mesh} has {count} morph targets, and {label} loads {most}");
            findings.push(Finding {
                cure: format!("{}.", FitMorphs::DECLARATION.sentence),
                edit: Some(FitMorphs { most }.into()),
                ..CHECK.finding(message)
            });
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

pub(super) fn repair(
    scene: &Scene,
    context: &Context,
    findings: &[&Finding],
) -> Result<Edited, EditError> {
    let (filled, _) = tidy(scene, context.rules, vertices_of(findings));
    let mut repaired = by_their_edits(&filled, context, findings)?;
    let features: Vec<Feature> = findings
        .iter()
        .flat_map(|finding| finding.features.iter().copied())
        .collect();
    let extensions: Vec<String> = findings
        .iter()
        .flat_map(|finding| finding.extensions.clone())
        .collect();
    repaired.scene = repaired.scene.with_rig(|rig| {
        rig.store_plainly(&features);
        rig.make_optional(&extensions);
    });
    Ok(repaired)
}

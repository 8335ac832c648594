//! Vertices whose weights are all zero. Any weight on Blender's `neutral_bone` is a warning of the
//! same kind.
//!
//! The repair fills the hole from its rim. A piece with no weights at all takes those of the
//! nearest surface within 4% of the size, or else goes to the nearest bone.

use crate::checks::finding::vertices_of;
use crate::checks::neutral_bone::is_neutral;
use crate::checks::rows::{having, sites_where};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Site, Tier, View};
use crate::engines::{Engine, Unweighted};
use crate::model::{NodeId, Rig, Scene, WeightFormat};
use crate::ops::refill;
use crate::ops::skeleton::edits::RemoveBones;
use crate::ops::skeleton::{require_whole_skins, unused_bones};
use crate::ops::{AnyEdit, Context, EditError, Edited};

pub static CHECK: Check = Check {
    code: "unweighted",
    title: "Vertices without weight",
    severity: Severity::Error,
    why: "They collapse to the world's origin or stay behind, and drag their triangles into \
         spikes.",
    cure: "Fill them from the surface round them; a detached piece, from the nearest surface \
         or bone.",
    view: View::Strain,
    find,
    repair: Repair::judged(Tier::Safe, "Fill", repair),
};

fn has_neutral_bone(rig: &Rig) -> bool {
    rig.bones().any(|bone| is_neutral(rig, bone))
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let bare = sites_where(context, |weights, vertex, _| {
        weights.used_count(vertex) == 0
    });
    let finding = |site: Site| Finding {
        tier: site.part.map(|_| Tier::Safe),
        why: why(context.engine, context.scene.weights[site.surface].format()),
        ..having(context, &CHECK, site, "no weight at all")
    };
    bare.into_iter()
        .map(finding)
        .chain(on_neutral_bone(context))
        .chain(idle_neutral_finding(context))
        .collect()
}

fn why(engine: Engine, format: WeightFormat) -> String {
    let effect = match engine.unweighted {
        _ if engine == Engine::GLTF => {
            "Some engines drag them to the origin, some do not draw them, and some hang them on \
             any bone"
                .to_owned()
        }
        Unweighted::FollowsFirstSlot => {
            format!(
                "{} hangs them on whichever bone their first slot names",
                engine.label
            )
        }
        Unweighted::FollowsJointZero => {
            format!(
                "{} probably hangs them on the skin's first bone",
                engine.label
            )
        }
        Unweighted::Vanishes if engine.rescales_format(format) => {
            format!(
                "{} divides by their sum, and draws nothing there",
                engine.label
            )
        }
        _ => format!(
            "In {} they go to {}, and drag their triangles into spikes",
            engine.title(),
            engine.anchor_name()
        ),
    };
    format!("glTF forbids a vertex without weight. {effect}.")
}

/// Finds the vertices that hang on the neutral bone, wholly or in part. Smoothing or painting can
/// spread that weight.
fn on_neutral_bone(context: &CheckContext) -> Vec<Finding> {
    if !has_neutral_bone(context.rig) {
        return Vec::new();
    }
    let hanging = sites_where(context, |weights, vertex, skin| {
        let is_on_it = |joint| {
            skin.and_then(|skin| skin.node(joint))
                .is_some_and(|node| is_neutral(context.rig, node))
        };
        weights
            .slots(vertex)
            .any(|each| each.weight != 0.0 && is_on_it(each.joint))
    });
    let finding = |site| Finding {
        cure: format!("{} Then take that bone out of the skin.", CHECK.cure),
        severity: Severity::Warning,
        breaks_rule: false,
        tier: Some(Tier::All),
        why: "Blender's exporter hangs vertices without weight on that bone. It never moves, \
             so they stay behind."
            .to_owned(),
        ..having(context, &CHECK, site, "weight on Blender's neutral_bone")
    };
    hanging.into_iter().map(finding).collect()
}

/// The neutral bones that are still in a skin, though their vertices have been filled.
fn idle_neutral_bones(scene: &Scene) -> Vec<NodeId> {
    let rig = &scene.rig;
    if !has_neutral_bone(rig) || require_whole_skins(rig).is_err() {
        return Vec::new();
    }
    unused_bones(scene, &Default::default())
        .into_iter()
        .filter(|&bone| is_neutral(rig, bone))
        .collect()
}

fn idle_neutral_finding(context: &CheckContext) -> Option<Finding> {
    let joints = idle_neutral_bones(context.scene);
    if joints.is_empty() {
        return None;
    }
    Some(Finding {
        joints,
        severity: Severity::Info,
        breaks_rule: false,
        tier: Some(Tier::All),
        why:
            "It moves nothing, but a game that expects its own skeleton may refuse the extra bone."
                .to_owned(),
        cure: "Take it out of the skin.".to_owned(),
        ..CHECK.finding(
            "Blender's neutral_bone has no weight left, and is still in the skin".to_owned(),
        )
    })
}

fn repair(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let filled = refill(scene, context.rules, &vertices_of(findings), |_, bone| {
        is_neutral(&scene.rig, bone)
    });
    let idle = idle_neutral_bones(&filled);
    let mut repaired = Edited::from(filled);
    // Only the findings about the neutral bone, which are no errors, ask for its removal.
    let is_error = |finding: &&Finding| finding.severity == Severity::Error;
    if idle.is_empty() || findings.iter().all(is_error) {
        return Ok(repaired);
    }
    match AnyEdit::from(RemoveBones { bones: idle }).make(&repaired.scene, context) {
        Ok(removed) => repaired.scene = removed.scene,
        Err(cause) => repaired.refusals.push(cause),
    }
    Ok(repaired)
}

//! Weights that do not total 1, as the Khronos validator counts: floats miss by more than 2e-7 for
//! each weight, or integers miss 255 or 65535. It is a note where Draco's rounding leaves the sum
//! within 0.02.

use crate::checks::rows::{having, sites_where, tidy};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Site, Tier, View};
use crate::engines::Engine;
use crate::model::{DRACO_ROUNDING, Influence, WeightFormat};

pub static CHECK: Check = Check {
    code: "weight-sum",
    title: "Weights do not total 1",
    severity: Severity::Error,
    why: "glTF demands a total of 1.",
    cure: "Normalize the weights.",
    view: View::Strain,
    find,
    repair: Repair::exact(Tier::Safe, "Normalize", tidy),
};

fn find(context: &CheckContext) -> Vec<Finding> {
    let off = sites_where(context, |weights, vertex, _| {
        !weights.sums_to_one(vertex)
            && weights.used_count(vertex) > 0
            && weights.total(vertex).is_finite()
    });
    let mut findings = Vec::new();
    for site in off {
        let weights = &context.scene.weights[site.surface];
        let joint_count = site
            .part
            .and_then(|part| context.rig.skin_of(part))
            .map_or(usize::MAX, |skin| skin.joints.len());
        // Rescaling alone would hide another check's fault in the same vertex.
        let is_sound = |each: Influence| {
            each.weight == 0.0 || (each.weight > 0.0 && each.takes_effect(joint_count))
        };
        let is_rounding = |vertex: usize| {
            context.rig.surfaces[site.surface].was_draco
                && (weights.total(vertex) - 1.0).abs() < DRACO_ROUNDING
        };
        let (sound, unsound): (Vec<u32>, Vec<u32>) = site
            .indices
            .iter()
            .partition(|&&vertex| weights.slots(vertex as usize).all(is_sound));
        let (rounded, sound) = sound
            .into_iter()
            .partition(|&vertex| is_rounding(vertex as usize));
        for (indices, severity, tier, remark) in [
            (sound, Severity::Error, Some(Tier::Safe), ""),
            (
                unsound,
                Severity::Error,
                None,
                ", with an invalid weight or bone among them",
            ),
            (
                rounded,
                Severity::Info,
                Some(Tier::Offered),
                ", through Draco's rounding",
            ),
        ] {
            let totals = indices.iter().map(|&vertex| {
                weights
                    .slots(vertex as usize)
                    .map(|each| each.weight.max(0.0))
                    .sum::<f32>()
            });
            let Some(furthest) = totals.max_by(|a, b| (a - 1.0).abs().total_cmp(&(b - 1.0).abs()))
            else {
                continue;
            };
            let decimals = if (furthest - 1.0).abs() < 2e-3 { 7 } else { 3 };
            let fault = format!(
                "weights that total {furthest:.decimals$}{}{remark}",
                if indices.len() > 1 { " at worst" } else { "" }
            );
            findings.push(Finding {
                why: why(context.engine, weights.format(), furthest),
                breaks_rule: severity == Severity::Error,
                severity,
                tier,
                ..having(context, &CHECK, Site { indices, ..site }, &fault)
            });
        }
    }
    findings
}

fn why(engine: Engine, format: WeightFormat, furthest_total: f32) -> String {
    /// A total this near 1 moves a vertex a kilometre from the origin by a centimetre.
    const ROUNDING: f32 = 1e-5;
    let effect = if (furthest_total - 1.0).abs() < ROUNDING {
        "These miss it only by rounding, which no engine shows".to_owned()
    } else if engine == Engine::GLTF {
        "Most engines normalize them. One that does not, such as Bevy, pulls these vertices \
         toward the origin, or above 1 pushes them away, and that is the distance given"
            .to_owned()
    } else if engine.rescales_format(format) {
        format!(
            "In {} they are normalized, but an engine such as Bevy would misplace them",
            engine.title()
        )
    } else {
        format!(
            "In {} they are not normalized, so these vertices are pulled toward {}, or above 1 \
             pushed away",
            engine.title(),
            engine.anchor_name()
        )
    };
    format!("glTF demands a total of 1. {effect}.")
}

//! Weights that do not total 1, as the Khronos validator counts: floats miss by more than 2e-7 for
//! each weight, or integers miss 255 or 65535. It is a note where Draco's rounding leaves the sum
//! within 0.02.

use crate::checks::rows::{having, sites_where, tidy};
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Site, Tier, View};
use crate::engines::Engine;
use crate::model::{DRACO_ROUNDING, Influence, VertexIndex, WeightFormat};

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

/// A total that is nearer to 1 than this is written with more decimals, so that the miss shows.
const SMALL_MISS: f32 = 2e-3;
/// A total this near 1 moves a vertex a kilometre from the origin by a centimetre.
const ROUNDING_MISS: f32 = 1e-5;

/// Why the weights of a vertex miss their total.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    NotNormalized,
    /// Rescaling alone would hide another check's fault in the same vertex.
    InvalidInfluence,
    DracoRounding,
}

impl Reason {
    const ALL: [Self; 3] = [
        Self::NotNormalized,
        Self::InvalidInfluence,
        Self::DracoRounding,
    ];

    fn of(context: &CheckContext, site: &Site, vertex: VertexIndex) -> Self {
        let weights = &context.scene.weights[site.surface];
        let skin = site.part.and_then(|part| context.rig.skin_of(part));
        let joint_count = skin.map_or(usize::MAX, |skin| skin.joints.len());
        let is_sound = |each: Influence| {
            each.weight == 0.0 || (each.weight > 0.0 && each.takes_effect(joint_count))
        };
        let was_draco = context.rig.surfaces[site.surface].was_draco;
        if !weights.slots(vertex).all(is_sound) {
            Self::InvalidInfluence
        } else if was_draco && (weights.total(vertex) - 1.0).abs() < DRACO_ROUNDING {
            Self::DracoRounding
        } else {
            Self::NotNormalized
        }
    }

    fn severity(self) -> Severity {
        match self {
            Self::NotNormalized | Self::InvalidInfluence => Severity::Error,
            Self::DracoRounding => Severity::Info,
        }
    }

    fn tier(self) -> Option<Tier> {
        match self {
            Self::NotNormalized => Some(Tier::Safe),
            Self::InvalidInfluence => None,
            Self::DracoRounding => Some(Tier::Offered),
        }
    }

    fn remark(self) -> &'static str {
        match self {
            Self::NotNormalized => "",
            Self::InvalidInfluence => ", with an invalid weight or bone among them",
            Self::DracoRounding => ", through Draco's rounding",
        }
    }
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let sites = sites_where(context, |weights, vertex, _| {
        !weights.sums_to_one(vertex)
            && weights.used_count(vertex) > 0
            && weights.total(vertex).is_finite()
    });
    let mut findings = Vec::new();
    for site in sites {
        let mut by_reason = Reason::ALL.map(|_| Vec::new());
        for &vertex in &site.indices {
            by_reason[Reason::of(context, &site, vertex) as usize].push(vertex);
        }
        for (reason, indices) in Reason::ALL.into_iter().zip(by_reason) {
            findings.extend(finding(context, Site { indices, ..site }, reason));
        }
    }
    findings
}

/// The finding for the vertices that have one reason, if there are any.
fn finding(context: &CheckContext, site: Site, reason: Reason) -> Option<Finding> {
    let weights = &context.scene.weights[site.surface];
    let total = |&vertex: &VertexIndex| {
        weights
            .slots(vertex)
            .map(|each| each.weight.max(0.0))
            .sum::<f32>()
    };
    let miss = |total: f32| (total - 1.0).abs();
    let furthest = site
        .indices
        .iter()
        .map(total)
        .max_by(|&a, &b| miss(a).total_cmp(&miss(b)))?;
    let decimals = if miss(furthest) < SMALL_MISS { 7 } else { 3 };
    let fault = format!(
        "weights that total {furthest:.decimals$}{}{}",
        if site.indices.len() > 1 {
            " at worst"
        } else {
            ""
        },
        reason.remark()
    );
    Some(Finding {
        why: why(context.engine, weights.format(), furthest),
        breaks_rule: reason.severity() == Severity::Error,
        severity: reason.severity(),
        tier: reason.tier(),
        ..having(context, &CHECK, site, &fault)
    })
}

fn why(engine: Engine, format: WeightFormat, furthest_total: f32) -> String {
    let effect = if (furthest_total - 1.0).abs() < ROUNDING_MISS {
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

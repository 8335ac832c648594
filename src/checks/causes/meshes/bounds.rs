//! Clips that carry a mesh beyond its own bind-pose box by over 5% of that box's diagonal. Only
//! three.js, Babylon.js and Filament cull by that box, and they keep one for each primitive.

use crate::animation::{Method, Posed, clip_bounds};
use crate::checks::{Check, CheckContext, Finding, Severity, View};
use crate::engines::{ENGINES, Engine};
use crate::geometry::Bounds;
use crate::model::{PartId, sorted_set};
use crate::text::{counted, length_text, listed};

pub static CHECK: Check = Check {
    code: "bounds",
    title: "Animation leaves a mesh's box",
    severity: Severity::Info,
    why: "Some engines cull each skinned mesh by a box that does not follow the clip, so it \
         can vanish while it is still on screen.",
    cure: "In the engine, give the meshes the box that holds every clip, or turn their \
         culling off.",
    view: View::Boxes,
    find,
    repair: None,
};

/// A mesh is reported if it leaves its own box by over this share of that box's diagonal.
const LEAST_SHARE_BEYOND: f32 = 0.05;

/// The boxes of one part, in the bind pose and over all the clips.
#[derive(Clone, Copy)]
struct Boxes {
    part: PartId,
    bind: Bounds,
    played: Bounds,
}

impl Boxes {
    fn beyond(&self) -> f32 {
        (self.bind.min - self.played.min)
            .max(self.played.max - self.bind.max)
            .max_element()
    }

    /// A small mesh vanishes sooner than a large one that is carried as far.
    fn share_beyond(&self) -> f32 {
        self.beyond() / self.bind.diagonal()
    }
}

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let is_concerned = context.engine.culls_by_fixed_box || context.engine == Engine::GLTF;
    let has_motion = !rig.clips.is_empty() && rig.skinned_parts().next().is_some();
    if !is_concerned || !has_motion || context.bind_faults().iter().any(Option::is_some) {
        return Vec::new();
    }
    let visible = rig.default_visibility();
    let Some(played) = clip_bounds(
        context.view(),
        0..rig.clips.len(),
        Method::Lbs,
        &visible,
        context.progress,
    ) else {
        return Vec::new();
    };
    let unskinned = Posed::unskinned(rig);
    let boxes_of = |part: PartId| Boxes {
        part,
        bind: Bounds::of(unskinned.parts[part].iter().copied()),
        played: played[part],
    };
    let mut meshes: Vec<Boxes> = rig
        .skinned_parts()
        .filter(|&part| visible[part])
        .map(boxes_of)
        .collect();
    meshes.retain(|boxes| {
        boxes.share_beyond() > LEAST_SHARE_BEYOND && boxes.share_beyond().is_finite()
    });
    let Some(worst) = meshes
        .iter()
        .max_by(|a, b| a.share_beyond().total_cmp(&b.share_beyond()))
    else {
        return Vec::new();
    };
    let node = rig.parts[worst.part].node;
    let whole = unskinned.bounds(&visible);
    let held = played.into_iter().fold(whole, Bounds::union);
    let nodes = sorted_set(
        meshes
            .iter()
            .map(|boxes| rig.parts[boxes.part].node)
            .collect(),
    );
    let others = match nodes.len() - 1 {
        0 => String::new(),
        count => {
            let others = counted(
                count,
                "other mesh beyond its own",
                "other meshes beyond theirs",
            );
            format!(", and {others}")
        }
    };
    let message = format!(
        "The clips carry {} {} beyond its bind-pose box{others}. Every clip fits between {:.3} \
         and {:.3}",
        rig.part_label(worst.part),
        length_text(worst.beyond()),
        held.min,
        held.max
    );
    vec![Finding {
        node: Some(node),
        bounds: Some(held),
        why: why(context.engine),
        ..CHECK.finding(message)
    }]
}

fn why(engine: Engine) -> String {
    let culling: Vec<&str> = ENGINES
        .iter()
        .filter(|each| each.culls_by_fixed_box)
        .map(|each| each.label)
        .collect();
    let subject = if engine.culls_by_fixed_box {
        format!("{} culls", engine.label)
    } else {
        format!("{} cull", listed(culling.into_iter()))
    };
    format!(
        "{subject} each skinned mesh by a box that does not follow the clip, so it can vanish \
         while it is still on screen."
    )
}

//! Clips that carry a mesh beyond its own bind-pose box by over 5% of the character's size. Only three.js, Babylon.js
//! and Filament cull by that box.

use std::collections::BTreeMap;

use crate::diagnostics::{Check, Finding, Severity, Study, View};
use crate::pose::{ENGINES, Engine, Method, Posed, clip_bounds};
use crate::scene::{Bounds, NodeId, counted, length_text, listed};

pub static CHECK: Check = Check {
    code: "bounds",
    title: "Animation leaves a mesh's box",
    severity: Severity::Info,
    why: "Some engines cull each skinned mesh by a box that does not follow the clip, so it can vanish while it is still on screen.",
    cure: "In the engine, give the meshes the box that holds every clip, or turn their culling off.",
    view: View::Boxes,
    find,
    repair: None,
};

/// As a share of the character's size.
const NOTICEABLE: f32 = 0.05;

#[derive(Clone, Copy)]
struct Boxes {
    bind: Bounds,
    played: Bounds,
}

impl Boxes {
    fn beyond(&self) -> f32 {
        (self.bind.min - self.played.min).max(self.played.max - self.bind.max).max_element()
    }
}

fn find(study: &Study) -> Vec<Finding> {
    let rig = study.rig;
    let is_concerned = study.engine.culls_by_fixed_box || study.engine == Engine::GLTF;
    let has_motion = !rig.clips.is_empty() && rig.skinned_parts().next().is_some();
    if !is_concerned || !has_motion || study.bind_faults().iter().any(Option::is_some) {
        return Vec::new();
    }
    let visible = rig.default_visibility();
    let Some(played) = clip_bounds(study.view(), 0..rig.clips.len(), Method::Lbs, &visible, study.progress)
    else {
        return Vec::new();
    };
    let unskinned = Posed::unskinned(rig);
    let mut meshes = BTreeMap::<NodeId, Boxes>::new();
    for part in rig.skinned_parts().filter(|&part| visible[part]) {
        let boxes = meshes
            .entry(rig.parts[part].node)
            .or_insert(Boxes { bind: Bounds::EMPTY, played: Bounds::EMPTY });
        boxes.bind = boxes.bind.union(Bounds::of(unskinned.parts[part].iter().copied()));
        boxes.played = boxes.played.union(played[part]);
    }
    let whole = unskinned.bounds(&visible);
    meshes.retain(|_, boxes| boxes.beyond() > NOTICEABLE * whole.diagonal() && boxes.beyond().is_finite());
    let Some((&node, worst)) = meshes.iter().max_by(|a, b| a.1.beyond().total_cmp(&b.1.beyond())) else {
        return Vec::new();
    };
    let held = played.into_iter().fold(whole, Bounds::union);
    let others = match meshes.len() - 1 {
        0 => String::new(),
        count => format!(", and {} less far", counted(count, "other mesh", "other meshes")),
    };
    let message = format!(
        "The clips carry {} {} beyond its bind-pose box{others}. Every clip fits between {:.3} and {:.3}",
        rig.nodes.label(node),
        length_text(worst.beyond()),
        held.min,
        held.max
    );
    vec![Finding { node: Some(node), bounds: Some(held), why: why(study.engine), ..CHECK.finding(message) }]
}

fn why(engine: Engine) -> String {
    let culling: Vec<&str> =
        ENGINES.iter().filter(|each| each.culls_by_fixed_box).map(|each| each.label).collect();
    let subject = match engine.culls_by_fixed_box {
        true => format!("{} culls", engine.label),
        false => format!("{} cull", listed(culling.into_iter())),
    };
    format!(
        "{subject} each skinned mesh by a box that does not follow the clip, so it can vanish while it is still on screen."
    )
}

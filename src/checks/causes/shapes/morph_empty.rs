//! Morph targets that do nothing, or that are stored in full though they move few vertices.

use crate::checks::repair::by_their_edits;
use crate::checks::{Check, CheckContext, Finding, Repair, Severity, Tier, View};
use crate::model::MeshId;
use crate::ops::morphs::edits::{CompactMorphs, Waste, waste};
use crate::text::{bytes_text, listed};

pub static CHECK: Check = Check {
    code: "morph-empty",
    title: "Morphs take room for nothing",
    severity: Severity::Info,
    why: "A slider does nothing, or the file is larger than it need be. A program that finds \
     morphs by their number may count on an empty one.",
    cure: "Delete the empty targets, and store the rest sparse where that is smaller.",
    view: View::Morph,
    find,
    repair: Repair::exact(Tier::Offered, "Compact the morphs", by_their_edits),
};

/// A smaller saving is not worth a note.
const LEAST_SPARE_BYTES: usize = 20_000;

fn find(context: &CheckContext) -> Vec<Finding> {
    let rig = context.rig;
    let finding = |mesh: MeshId| {
        let names = &rig.meshes[mesh].morph_names;
        let node = names.first().and_then(|_| rig.holders_of(mesh).next())?;
        let Waste { empty, spare_bytes } = waste(rig, mesh);
        let mut clauses = Vec::new();
        if !empty.is_empty() {
            let verb = if empty.len() == 1 { "moves" } else { "move" };
            clauses.push(format!(
                "{} {verb} nothing",
                listed(empty.iter().map(|&target| names[target].as_str()))
            ));
        }
        if spare_bytes >= LEAST_SPARE_BYTES {
            clauses.push(format!(
                "the morphs store {} of zeros",
                bytes_text(spare_bytes)
            ));
        }
        clauses.first()?;
        let message = format!("On {}, {}", rig.mesh_label(node), clauses.join(", and "));
        Some(Finding {
            node: Some(node),
            edit: Some(CompactMorphs.into()),
            misplaces: false,
            ..CHECK.finding(message)
        })
    };
    rig.mesh_ids().filter_map(finding).collect()
}

//! The settings of Bind: which meshes, from where, and to which bones.

use std::collections::BTreeSet;

use egui::{CollapsingHeader, ScrollArea, Ui};

use crate::editor::{Character, EditPreview};
use crate::model::{NodeId, Rig};
use crate::ops::Edit;
use crate::ops::binding::{BindScope, Binding, WeightSource};
use crate::text::counted;
use crate::ui::{theme, widgets};

pub const BIND_TIP: &str = Binding::DECLARATION.sentence;
pub const BIND_SELECTION_TIP: &str =
    "Give the selected vertices new weights from the bones, blending into the weights round them";
pub const ADD_MESH_TIP: &str =
    "Bring in the meshes of another file, with their materials, and bind them to this character";

const LIST_HEIGHT: f32 = 150.0;
const MOST_INFLUENCES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    From(WeightSource),
    OneBone,
}

pub fn settings(ui: &mut Ui, binding: &mut Binding, preview: &EditPreview, character: &Character) {
    let rig = &preview.before.rig;
    let is_on_one_bone = binding.bones.as_ref().is_some_and(|bones| bones.len() == 1);
    let mut way = if is_on_one_bone {
        Way::OneBone
    } else {
        Way::From(binding.source)
    };
    let ways = [
        (
            Way::From(WeightSource::Auto),
            "Auto",
            "From a body where one lies under the mesh, and else from the bones",
        ),
        (
            Way::From(WeightSource::Bones),
            "Bones",
            "From the bones inside the mesh",
        ),
        (
            Way::From(WeightSource::Body),
            "Body",
            "From the skinned surface beneath, as for clothes and hair",
        ),
        (
            Way::OneBone,
            "One bone",
            "All on one bone, as for a prop. It starts with the selected bone",
        ),
    ];
    if widgets::labelled(ui, "From", |ui| widgets::choice(ui, &mut way, &ways)) {
        match way {
            Way::OneBone => {
                binding.bones = Some(
                    character
                        .view
                        .selection
                        .bone
                        .or(rig.bones().next())
                        .into_iter()
                        .collect(),
                )
            }
            Way::From(source) => {
                binding.source = source;
                binding.bones.take_if(|_| is_on_one_bone);
            }
        }
    }
    if way != Way::OneBone {
        widgets::labelled(ui, "At most", |ui| {
            widgets::count(
                ui,
                "The most bones on one vertex",
                &mut binding.influences,
                MOST_INFLUENCES,
            );
            ui.label("bones on a vertex");
        });
    }
    if character.derived.bind.differs_from_rest
        && (binding.garment.is_some() || rig.parts.iter().any(|part| part.skin.is_none()))
    {
        let tip = "Otherwise a mesh without a skin is taken to fit the rest pose, and stays where \
             it stands in that";
        widgets::check(
            ui,
            &mut binding.fits_bind_pose,
            "Modelled round the bind pose",
            tip,
        );
    }
    if let (BindScope::Meshes(nodes), None) = (&mut binding.scope, &binding.garment) {
        meshes(ui, nodes, rig);
    }
    let weighted = preview
        .outcome
        .as_ref()
        .and_then(|outcome| outcome.as_ref().ok())
        .map(|preview| &preview.bones);
    let shown = binding
        .bones
        .as_ref()
        .or(weighted)
        .cloned()
        .unwrap_or_default();
    if let Some(toggled) = bones(ui, &shown, character) {
        let others = if way == Way::OneBone {
            BTreeSet::new()
        } else {
            shown
        };
        binding.bones = Some(&others ^ &BTreeSet::from([toggled]));
    }
}

fn meshes(ui: &mut Ui, chosen: &mut Vec<NodeId>, rig: &Rig) {
    let holders: Vec<NodeId> = rig
        .parts
        .chunk_by(|a, b| a.node == b.node)
        .map(|parts| parts[0].node)
        .collect();
    let title = format!(
        "{} of {}",
        chosen.len(),
        counted(holders.len(), "mesh", "meshes")
    );
    let toggled = CollapsingHeader::new(title)
        .id_salt("meshes")
        .default_open(holders.len() > 1)
        .show(ui, |ui| {
            checklist(
                ui,
                &holders,
                |node| (chosen.contains(&node), rig.mesh_label(node)),
                "Bind this mesh",
            )
        });
    match toggled.body_returned.flatten() {
        Some(node) if chosen.contains(&node) => chosen.retain(|&each| each != node),
        Some(node) => chosen.push(node),
        None => {}
    }
}

/// Returns the one that was clicked.
fn bones(ui: &mut Ui, taking_part: &BTreeSet<NodeId>, character: &Character) -> Option<NodeId> {
    let all: Vec<NodeId> = character.scene.rig.bones().collect();
    let verb = if taking_part.len() == 1 {
        "takes"
    } else {
        "take"
    };
    let title = format!(
        "{} of {} {verb} part",
        taking_part.len(),
        counted(all.len(), "bone", "bones")
    );
    let list = |ui: &mut Ui| {
        checklist(
            ui,
            &all,
            |bone| {
                (
                    taking_part.contains(&bone),
                    character.derived.names.of(bone),
                )
            },
            "Let this bone move the mesh",
        )
    };
    CollapsingHeader::new(title)
        .id_salt("bones")
        .default_open(true)
        .show(ui, list)
        .body_returned
        .flatten()
}

/// `state_of` gives the tick and the name of each. Returns the one that was clicked.
fn checklist<'a>(
    ui: &mut Ui,
    nodes: &[NodeId],
    state_of: impl Fn(NodeId) -> (bool, &'a str),
    tip: &str,
) -> Option<NodeId> {
    let list = ScrollArea::vertical()
        .id_salt(tip)
        .max_height(LIST_HEIGHT)
        .auto_shrink([false, true]);
    let mut clicked = None;
    list.show_rows(ui, theme::ROW_HEIGHT, nodes.len(), |ui, rows| {
        for &node in &nodes[rows] {
            let (was_ticked, name) = state_of(node);
            let mut is_ticked = was_ticked;
            widgets::check(ui, &mut is_ticked, name, tip);
            clicked = clicked.or((is_ticked != was_ticked).then_some(node));
        }
    });
    clicked
}

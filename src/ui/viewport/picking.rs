//! What is under the pointer, and picking it with a click.

use egui::{Pos2, Response, Stroke, Ui};

use super::Pane;
use crate::animation;
use crate::editor::{Character, Combine, Editor, Outbox, SelectCommand};
use crate::model::{NodeId, VertexId, dominant_bone};
use crate::render::{Bones, Look};
use crate::spatial::Hit;
use crate::ui::theme;

/// These distances from the pointer are in points. A bone lies over the mesh, so it is hit only
/// when the pointer is nearly on it.
const BONE_REACH: f32 = 3.5;
const JOINT_REACH: f32 = 6.0;
const POINT_REACH: f32 = 6.0;

#[derive(Clone, Copy)]
pub enum Target {
    Bone(NodeId),
    Vertex(VertexId),
}

pub fn combine(ui: &Ui) -> Combine {
    let modifiers = ui.input(|input| input.modifiers);
    if modifiers.shift {
        Combine::Add
    } else if modifiers.command {
        Combine::Remove
    } else {
        Combine::Replace
    }
}

/// Returns a description of what is under the pointer.
pub fn show(
    ui: &Ui,
    response: &Response,
    pane: &Pane,
    editor: &Editor,
    look: &Look,
    wants_bone: bool,
    outbox: &mut Outbox,
) -> Option<String> {
    let combine = combine(ui);
    let pointer = response.hover_pos()?;
    if response.dragged() || !(editor.character.can_hover() || response.clicked()) {
        return None;
    }
    let target = target_under(
        pane,
        editor,
        look,
        pointer,
        wants_bone,
        combine == Combine::Replace,
    );
    if response.clicked() {
        match target {
            Some(Target::Bone(bone)) => outbox.send(SelectCommand::Bone(Some(bone))),
            Some(Target::Vertex(vertex)) => {
                outbox.send(SelectCommand::Vertices(vec![vertex], combine))
            }
            None if combine == Combine::Replace => outbox.send(SelectCommand::Clear),
            None => {}
        }
    }
    Some(preview(ui, pane, editor, target?))
}

pub fn surface_under(pane: &Pane, editor: &Editor, look: &Look, pointer: Pos2) -> Option<Hit> {
    let reach = |distance| pane.camera.scale_at_depth(distance, pane.size()) * POINT_REACH;
    editor.character.pick(
        pane.method,
        pane.camera.ray(pane.local(pointer), pane.size()),
        look.hide_others,
        reach,
    )
}

fn target_under(
    pane: &Pane,
    editor: &Editor,
    look: &Look,
    pointer: Pos2,
    wants_bone: bool,
    bones_count: bool,
) -> Option<Target> {
    let character = &editor.character;
    let vertex = surface_under(pane, editor, look, pointer).map(|hit| hit.vertex);
    let bones_are_seen = look.bones != Bones::Hidden
        && (look.bones_in_front || vertex.is_none() || look.is_see_through());
    let bone = if bones_are_seen && bones_count {
        bone_under(pane, editor, pointer)
    } else {
        None
    };
    if wants_bone {
        return bone
            .or_else(|| dominant_bone(&character.scene, vertex?))
            .map(Target::Bone);
    }
    bone.map(Target::Bone).or(vertex.map(Target::Vertex))
}

fn bone_under(pane: &Pane, editor: &Editor, pointer: Pos2) -> Option<NodeId> {
    let project = pane.projector();
    let segments = animation::bone_segments(
        &editor.character.scene.rig,
        &editor.character.pose().world_from_node,
    );
    let ranked = segments.into_iter().filter_map(|(bone, head, tail)| {
        let head = project(head)?;
        let tail = project(tail)?;
        let to_joint = head.distance(pointer);
        let to_bone = distance_to_segment(pointer, head, tail);
        // A joint beats the bone that ends at it.
        if to_joint <= JOINT_REACH {
            Some((to_joint, bone))
        } else if to_bone <= BONE_REACH {
            Some((JOINT_REACH + to_bone, bone))
        } else {
            None
        }
    });
    ranked
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, bone)| bone)
}

pub fn distance_to_segment(point: Pos2, start: Pos2, end: Pos2) -> f32 {
    let along = (point - start).dot(end - start) / (end - start).length_sq().max(1e-6);
    point.distance(start.lerp(end, along.clamp(0.0, 1.0)))
}

/// Marks what a click would pick, and describes it.
pub fn preview(ui: &Ui, pane: &Pane, editor: &Editor, target: Target) -> String {
    let character = &editor.character;
    let painter = ui.painter_at(pane.rect);
    let project = pane.projector();
    match target {
        Target::Bone(bone) => {
            let pose = character.pose();
            let segments = animation::bone_segments(&character.scene.rig, &pose.world_from_node);
            for (owner, head, tail) in segments {
                if owner == bone
                    && let Some(ends) = project(head).zip(project(tail))
                {
                    painter.line_segment(ends.into(), Stroke::new(3.0, theme::accent()));
                }
            }
            format!("Bone {}", character.derived.names.of(bone))
        }
        Target::Vertex(vertex) => {
            if let Some(at) = project(character.posed(pane.method).at(vertex)) {
                painter.circle_stroke(at, 4.0, Stroke::new(1.5, theme::strong()));
            }
            describe_vertex(character, vertex)
        }
    }
}

fn describe_vertex(character: &Character, vertex: VertexId) -> String {
    let mut weights = Vec::new();
    for influence in character.scene.row(vertex).used() {
        let name = character.slot_name(vertex.part(), influence.joint);
        weights.push(format!("{name} {:.2}", influence.weight));
    }
    let detail = if weights.is_empty() {
        character.scene.rig.part_label(vertex.part())
    } else {
        weights.join(", ")
    };
    format!("Vertex {}: {detail}", vertex.index())
}

//! What is under the pointer, and selecting it by a click or a box.

use egui::{Key, PointerButton, Pos2, Rect, Response, Stroke, Ui};

use super::Pane;
use crate::editor::{Combine, Editor, Outbox, SelectCommand};
use crate::pose::{self, DepthMap, Hit};
use crate::render::{Bones, Look, SELECTION_COLOUR, Wireframe};
use crate::scene::{NodeId, VertexId, dominant_bone, moves_vertex};
use crate::ui::theme;

/// In points. A bone lies over the mesh, so it is hit only when the pointer is nearly on it.
const BONE_REACH: f32 = 3.5;
const JOINT_REACH: f32 = 6.0;
const POINT_REACH: f32 = 6.0;

#[derive(Default)]
pub struct Picker {
    /// Where the box began, and in which pane.
    boxing: Option<(Pos2, egui::Id)>,
}

#[derive(Clone, Copy)]
enum Target {
    Bone(NodeId),
    Vertex(VertexId),
}

impl Picker {
    pub fn is_dragging(&self) -> bool {
        self.boxing.is_some()
    }

    /// Returns a description of what is under the pointer.
    pub fn show(
        &mut self,
        ui: &Ui,
        response: &Response,
        pane: &Pane,
        editor: &Editor,
        look: &Look,
        outbox: &mut Outbox,
    ) -> Option<String> {
        let (modifiers, wants_bone) = ui.input(|input| (input.modifiers, input.key_down(Key::S)));
        let combine = match (modifiers.shift, modifiers.command) {
            (true, _) => Combine::Add,
            (_, true) => Combine::Remove,
            _ => Combine::Replace,
        };
        if response.drag_started_by(PointerButton::Primary) && !modifiers.alt {
            self.boxing = ui.input(|input| input.pointer.press_origin()).map(|start| (start, response.id));
        }
        if let Some((start, _)) = self.boxing.filter(|&(_, id)| id == response.id) {
            let area =
                Rect::from_two_pos(start, ui.input(|input| input.pointer.latest_pos()).unwrap_or(start));
            let colour = theme::colour(SELECTION_COLOUR);
            ui.painter_at(pane.rect).rect(
                area,
                0.0,
                colour.gamma_multiply(0.1),
                Stroke::new(1.0, colour),
                egui::StrokeKind::Inside,
            );
            if ui.input(|input| input.pointer.primary_released()) {
                outbox.send(SelectCommand::Vertices(
                    vertices_where(pane, editor, look, |at| area.contains(at)),
                    combine,
                ));
            }
            self.boxing.take_if(|_| !response.dragged());
            return None;
        }
        let character = &editor.character;
        // Finding the vertex under a resting pointer is not worth skinning a large mesh on the CPU every frame.
        let is_affordable = character.is_small() || !character.playback.playing || response.clicked();
        let pointer = response.hover_pos().filter(|_| is_affordable && !response.dragged())?;
        let target = target_under(pane, editor, look, pointer, wants_bone, combine == Combine::Replace);
        if response.clicked() {
            match target {
                Some(Target::Bone(bone)) => outbox.send(SelectCommand::Bone(Some(bone))),
                Some(Target::Vertex(vertex)) => outbox.send(SelectCommand::Vertices(vec![vertex], combine)),
                None if combine == Combine::Replace => outbox.send(SelectCommand::Clear),
                None => {}
            }
        }
        Some(preview(ui, pane, editor, target?))
    }
}

fn is_shown(editor: &Editor, look: &Look) -> impl Fn(VertexId) -> bool + Sync + use<> {
    let (scene, isolated) =
        (editor.character.scene.clone(), editor.character.selection.bone.filter(|_| look.hide_others));
    move |vertex| isolated.is_none_or(|bone| moves_vertex(&scene, bone, vertex))
}

pub fn surface_under(pane: &Pane, editor: &Editor, look: &Look, pointer: Pos2) -> Option<Hit> {
    let (character, camera, size) = (&editor.character, pane.camera, pane.size());
    let reach = |distance| camera.scale_at_depth(distance, size) * POINT_REACH;
    pose::pick(
        &character.scene.rig,
        &character.posed(pane.method),
        camera.ray(pane.local(pointer), size),
        &character.visible,
        is_shown(editor, look),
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
    if wants_bone {
        return dominant_bone(&character.scene, vertex?).map(Target::Bone);
    }
    let bones_are_seen = look.bones != Bones::Hidden
        && (look.bones_in_front || vertex.is_none() || look.wireframe == Wireframe::Alone);
    let bone = (bones_are_seen && bones_count).then(|| bone_under(pane, editor, pointer)).flatten();
    bone.map(Target::Bone).or(vertex.map(Target::Vertex))
}

fn bone_under(pane: &Pane, editor: &Editor, pointer: Pos2) -> Option<NodeId> {
    let project = pane.projector();
    let segments = pose::bone_segments(&editor.character.scene.rig, &editor.character.pose().world_from_node);
    let ranked = segments.into_iter().filter_map(|(bone, head, tail)| {
        let (head, tail) = (project(head)?, project(tail)?);
        // A joint beats the bone that ends at it.
        match (head.distance(pointer), distance_to_segment(pointer, head, tail)) {
            (to_joint @ ..=JOINT_REACH, _) => Some((to_joint, bone)),
            (_, to_bone @ ..=BONE_REACH) => Some((JOINT_REACH + to_bone, bone)),
            _ => None,
        }
    });
    ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, bone)| bone)
}

pub fn distance_to_segment(point: Pos2, start: Pos2, end: Pos2) -> f32 {
    let along = (point - start).dot(end - start) / (end - start).length_sq().max(1e-6);
    point.distance(start.lerp(end, along.clamp(0.0, 1.0)))
}

/// The vertices that can be seen at the places where `inside` holds.
fn vertices_where(pane: &Pane, editor: &Editor, look: &Look, inside: impl Fn(Pos2) -> bool) -> Vec<VertexId> {
    let (character, project, shown) = (&editor.character, pane.projector(), is_shown(editor, look));
    let (rig, posed, camera, size) =
        (&character.scene.rig, character.posed(pane.method), pane.camera, pane.size());
    let (on_pane, eye, backward) = (camera.projector(size), camera.eye(), camera.backward());
    let place = |point| Some(on_pane(point)?.extend((eye - point).dot(backward)));
    let depths = (look.wireframe != Wireframe::Alone)
        .then(|| DepthMap::new(rig, &posed, &character.visible, &shown, size, place));
    let is_seen = |point| {
        depths
            .as_ref()
            .zip(place(point))
            .is_none_or(|(depths, at)| depths.sees(at, camera.scale_at(point, size)))
    };
    let all =
        (0..rig.parts.len()).filter(|&part| character.visible[part]).flat_map(|part| rig.vertices_of(part));
    all.filter(|&vertex| {
        project(posed.at(vertex)).is_some_and(&inside) && shown(vertex) && is_seen(posed.at(vertex))
    })
    .collect()
}

/// Marks what a click would pick, and describes it.
fn preview(ui: &Ui, pane: &Pane, editor: &Editor, target: Target) -> String {
    let (character, painter, project) = (&editor.character, ui.painter_at(pane.rect), pane.projector());
    let (rig, stroke) = (&character.scene.rig, Stroke::new(1.5, theme::STRONG));
    match target {
        Target::Bone(bone) => {
            for (_, head, tail) in pose::bone_segments(rig, &character.pose().world_from_node)
                .into_iter()
                .filter(|segment| segment.0 == bone)
            {
                project(head)
                    .zip(project(tail))
                    .into_iter()
                    .for_each(|ends| _ = painter.line_segment(ends.into(), Stroke::new(3.0, theme::ACCENT)));
            }
            format!("Bone {}", rig.nodes.label(bone))
        }
        Target::Vertex(vertex) => {
            project(character.posed(pane.method).at(vertex))
                .into_iter()
                .for_each(|at| _ = painter.circle_stroke(at, 4.0, stroke));
            let row = character.scene.row(vertex);
            let weights: Vec<String> = row
                .used()
                .map(|each| format!("{} {:.2}", rig.joint_label(vertex.part(), each.joint), each.weight))
                .collect();
            let detail = if weights.is_empty() { rig.part_label(vertex.part()) } else { weights.join(", ") };
            format!("Vertex {}: {detail}", vertex.index())
        }
    }
}

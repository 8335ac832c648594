//! Strokes. The editor itself finds what each touch hits, on the mesh as the touches before it left
//! it, so the result does not depend on how many of them arrive in one frame.

use crate::animation::Method;
use crate::editor::Editor;
use crate::model::VertexId;
use crate::ops::{Brush, Dab, Stroke};
use crate::spatial::Ray;

/// One place at which the brush is pressed on the mesh.
pub struct Touch {
    pub ray: Ray,
    pub radius: f32,
    pub brush: Brush,
    /// How the pane that is painted in skins the mesh.
    pub method: Method,
    /// Only the selected bone's territory is drawn, and so only it can be hit.
    pub isolated: bool,
    pub only_selection: bool,
}

impl Editor {
    pub(in crate::editor) fn paint(&mut self, touch: &Touch) {
        if self.refuses_while_working() {
            return;
        }
        let character = &self.character;
        let brush = &touch.brush;
        let symmetry = self.symmetry();
        let bone = character.view.selection.bone;
        let needs_bone = brush.adjust().is_some();
        if needs_bone && bone.is_none() {
            self.message =
                "Select the bone to paint first: in the tree, or with S and a click on the mesh"
                    .to_owned();
            return;
        }
        if self.settings.symmetry.is_some() && symmetry.is_none() {
            self.message =
                "The two sides are still being paired. Paint again in a moment".to_owned();
            return;
        }
        let Some(hit) = character.pick(touch.method, touch.ray, touch.isolated, |_| 0.0) else {
            return;
        };

        let (posed, posed_tree) = character.probed(touch.method);
        let dab = Dab {
            vertex: hit.vertex,
            centre: hit.point,
            radius: touch.radius,
        };
        let weld = character.scene.rig.weld();
        let mut footprints =
            dab.footprints(weld, (&posed, &posed_tree), brush, symmetry.as_deref());
        let shown_parts = character.shown_parts();
        let is_paintable = |vertex: VertexId| {
            shown_parts[vertex.part()]
                && !character.view.cutaway.hides(vertex)
                && (!touch.only_selection || character.view.selection.contains(vertex))
        };
        for footprint in &mut footprints {
            footprint.retain(|&(vertex, _)| is_paintable(vertex));
        }

        let label = match bone {
            Some(bone) if needs_bone => {
                let name = character.scene.rig.nodes.label(bone);
                format!("Paint {name}: {:?}", brush.kind)
            }
            _ => format!("Paint: {:?}", brush.kind),
        };
        let bone_and_partner = bone.map(|bone| match &symmetry {
            Some(symmetry) => [bone, symmetry.partner(bone)],
            None => [bone, bone],
        });
        let rules = self.rules();
        let scene = &self.character.scene;
        let stroke = self
            .character
            .editing
            .stroke
            .get_or_insert_with(|| Stroke::new(scene));
        let edited = stroke.paint(scene, &rules, brush, bone_and_partner, footprints);
        self.extend_gesture(label, edited);
    }
}

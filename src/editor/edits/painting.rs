//! Strokes. The editor itself finds what each touch hits, on the mesh as the touches before it left
//! it, so the result does not depend on how many of them arrive in one frame.

use crate::animation::Method;
use crate::editor::Editor;
use crate::ops::{Brush, Dab, Stroke};
use crate::spatial::Ray;

pub struct Touch {
    pub ray: Ray,
    pub radius: f32,
    pub brush: Brush,
    /// Of the pane that is painted in.
    pub method: Method,
    /// Only the selected bone's territory is drawn, and so only it can be hit.
    pub isolated: bool,
    pub only_selection: bool,
}

impl Editor {
    pub(in crate::editor) fn paint(
        &mut self,
        &Touch {
            ray,
            radius,
            brush,
            method,
            isolated,
            only_selection,
        }: &Touch,
    ) {
        if self.refuses_while_working() {
            return;
        }
        let (character, symmetry) = (&self.character, self.symmetry());
        let bones = character.selection.bone.map(|bone| {
            [
                bone,
                symmetry
                    .as_ref()
                    .map_or(bone, |symmetry| symmetry.partner(bone)),
            ]
        });
        let obstacle = match () {
            () if brush.adjust().is_some() && bones.is_none() => Some(
                "Select the bone to paint first: in the tree, or with S and a click on the mesh",
            ),
            () if self.settings.symmetry.is_some() && symmetry.is_none() => {
                Some("The two sides are still being paired. Paint again in a moment")
            }
            () => None,
        };
        if let Some(obstacle) = obstacle {
            return self.message = obstacle.to_owned();
        }
        let Some(hit) = character.pick(method, ray, isolated, |_| 0.0) else {
            return;
        };
        let (posed, probe) = character.probed(method);
        let dab = Dab {
            vertex: hit.vertex,
            centre: hit.point,
            radius,
        };
        let mut footprints = dab.footprints(
            character.scene.rig.weld(),
            (&posed, &probe),
            &brush,
            symmetry.as_deref(),
        );
        let shown = character.shown_parts();
        for footprint in &mut footprints {
            footprint.retain(|&(vertex, _)| {
                shown[vertex.part()]
                    && !character.cutaway.hides(vertex)
                    && (!only_selection || character.selection.contains(vertex))
            });
        }
        let painted = brush
            .adjust()
            .and(bones)
            .map_or(String::new(), |[bone, _]| {
                format!(" {}", character.scene.rig.nodes.label(bone))
            });
        let (rules, character) = (self.rules(), &mut self.character);
        let edited = character
            .editing
            .stroke
            .get_or_insert_with(|| Stroke::new(&character.scene))
            .paint(&character.scene, &rules, &brush, bones, footprints);
        self.extend_gesture(format!("Paint{painted}: {:?}", brush.kind), edited);
    }
}

//! Chooses where each mesh takes its weights from, and writes them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::eyes::Eyes;
use super::from_body::Body;
use super::from_bones::weights_from_bones;
use super::helpers::deforming_joints;
use super::posed_character::{PosedCharacter, is_bound_at_rest};
use super::solid::Solid;
use super::{BindError, Binding, WeightSource, holders, parts_of};
use crate::animation::{Pose, PoseSource};
use crate::geometry::Bounds;
use crate::model::{JointSlot, NodeId, PartId, Rig, Row, SkinId, VertexId, sorted_set};
use crate::ops::Edited;
use crate::ops::skeleton::weighted_bones;
use crate::ops::{Membrane, Rules};
use crate::progress::Progress;
use crate::text::{count_vertices, counted, listed};

/// Gives weights to the `vertices`, which must be sorted and have skins.
pub fn weigh(
    changed: &mut Edited,
    vertices: &[VertexId],
    binding: &Binding,
    rules: &Rules,
    progress: &Progress,
) -> Result<(), BindError> {
    let scene = changed.scene.clone();
    let rig = &scene.rig;
    let mut weighed = FxHashSet::default();
    for Group { skin, vertices } in groups(rig, vertices) {
        // The instances of a mesh share its weights, so one member of a crowd stands for all.
        let rows = vertices
            .iter()
            .map(|vertex| (rig.parts[vertex.part()].surface, vertex.in_surface()));
        if !weighed.insert(Vec::from_iter(rows)) {
            continue;
        }
        let parts: Vec<PartId> = parts_of(&vertices).collect();
        let character = PosedCharacter::new(&scene, skin, &parts);
        let chosen = binding.bones.as_ref().map(|bones| {
            character
                .joints()
                .filter(|&joint| bones.contains(&character.bone(joint)))
                .collect()
        });
        let mut weighing = Weighing {
            changed,
            character: &character,
            binding,
            rules,
            chosen,
            eyes: Eyes::default(),
            progress,
        };
        weighing.run(&vertices)?;
    }
    Ok(())
}

/// Vertices on the same bones in the same pose. They are solved together, so that the seams between
/// their meshes stay shut.
struct Group {
    /// The skin of the first of them.
    skin: SkinId,
    vertices: Vec<VertexId>,
}

fn groups(rig: &Rig, vertices: &[VertexId]) -> Vec<Group> {
    let rest = Pose::new(rig, PoseSource::Rest);
    let mut groups = BTreeMap::<(&[NodeId], bool), Group>::new();
    for same_part in vertices.chunk_by(|a, b| a.part() == b.part()) {
        let Some(skin) = rig.parts[same_part[0].part()].skin else {
            continue;
        };
        let key = (&rig.skins[skin].joints[..], is_bound_at_rest(&rest, skin));
        let group = groups.entry(key).or_insert(Group {
            skin,
            vertices: Vec::new(),
        });
        group.vertices.extend(same_part);
    }
    groups.into_values().collect()
}

/// The work of giving weights to one [`Group`].
struct Weighing<'a> {
    changed: &'a mut Edited,
    character: &'a PosedCharacter<'a>,
    binding: &'a Binding,
    rules: &'a Rules,
    /// The joints that the user named.
    chosen: Option<Vec<JointSlot>>,
    eyes: Eyes,
    progress: &'a Progress,
}

impl Weighing<'_> {
    fn run(&mut self, vertices: &[VertexId]) -> Result<(), BindError> {
        let has_no_joint = self.character.joints().next().is_none()
            || self.chosen.as_ref().is_some_and(Vec::is_empty);
        if has_no_joint {
            let subject = self.subject(vertices);
            return Err(BindError::NoBoneFrames { subject });
        }
        if let Some(&[only]) = self.chosen.as_deref() {
            self.give_to_one_bone(vertices, only);
            return Ok(());
        }
        let vertices = &self.give_eyeballs_to_eyes(vertices);
        let meshes = self.largest_first(vertices);
        let from_here = |at: usize| sorted_set(meshes[at..].concat());
        let is_worn = |at: usize| match self.binding.source {
            WeightSource::Auto => self
                .body_without(&from_here(at), vertices)
                .is_some_and(|body| body.wears(&self.membrane(&meshes[at]))),
            source => source == WeightSource::Body,
        };
        let (worn, bare): (Vec<usize>, Vec<usize>) = (0..meshes.len()).partition(|&at| is_worn(at));
        let together =
            |some: &[usize]| sorted_set(some.iter().flat_map(|&at| &meshes[at]).copied().collect());
        if !bare.is_empty() {
            self.take_from_bones(&together(&bare))?;
        }
        for (done, &at) in worn.iter().enumerate() {
            self.take_from_body(&meshes[at], &together(&worn[done..]))?;
        }
        Ok(())
    }

    /// The joints that the user named, or else all.
    fn allowed_joints(&self) -> Vec<JointSlot> {
        self.chosen
            .clone()
            .unwrap_or_else(|| self.character.joints().collect())
    }

    /// Leaves out the eye bones, unless there are no others.
    fn without_eyes(&self, joints: &[JointSlot]) -> Vec<JointSlot> {
        let others: Vec<JointSlot> = joints
            .iter()
            .copied()
            .filter(|joint| !self.eyes.joints.contains(joint))
            .collect();
        if others.is_empty() {
            joints.to_vec()
        } else {
            others
        }
    }

    /// Binds each eyeball to its eye bone, and returns the other vertices.
    fn give_eyeballs_to_eyes(&mut self, vertices: &[VertexId]) -> Vec<VertexId> {
        let rig = self.character.rig;
        let eyes = Eyes::among(self.character, &self.allowed_joints());
        let (eyeballs, others): (Vec<VertexId>, Vec<VertexId>) = vertices
            .iter()
            .partition(|&&vertex| eyes.owner_of(rig, vertex).is_some());
        if !eyeballs.is_empty() {
            self.write(&eyeballs, |vertex| {
                eyes.owner_of(rig, vertex).map(Row::rigid)
            });
            self.changed.lines.push(format!(
                "Bound {} to the eye bones.",
                self.subject(&eyeballs)
            ));
        }
        self.eyes = eyes;
        others
    }

    /// Splits the vertices by the node that holds them. The largest mesh comes first, since a
    /// smaller one can be worn on it.
    fn largest_first(&self, vertices: &[VertexId]) -> Vec<Vec<VertexId>> {
        let rig = self.character.rig;
        let meshes = vertices.chunk_by(|a, b| rig.parts[a.part()].node == rig.parts[b.part()].node);
        let mut meshes: Vec<Vec<VertexId>> = meshes.map(<[_]>::to_vec).collect();
        let size = |mesh: &Vec<VertexId>| {
            Bounds::of(mesh.iter().map(|&vertex| self.character.posed.at(vertex))).diagonal()
        };
        meshes.sort_by_cached_key(|mesh| Reverse(size(mesh).to_bits()));
        meshes
    }

    /// The skin that has weights, or is `promised` them, without the `pending` vertices.
    fn body_without<'b>(&'b self, pending: &[VertexId], promised: &[VertexId]) -> Option<Body<'b>> {
        let has_weights = |vertex| {
            !self.changed.scene.tidy_row(vertex).is_empty()
                || promised.binary_search(&vertex).is_ok()
        };
        Body::new(self.character, |vertex| {
            pending.binary_search(&vertex).is_err() && has_weights(vertex)
        })
    }

    fn membrane(&self, vertices: &[VertexId]) -> Membrane {
        Membrane::new(
            self.character.rig,
            &self.character.posed,
            &self.character.rig.weld().points_of(vertices),
        )
    }

    fn give_to_one_bone(&mut self, vertices: &[VertexId], joint: JointSlot) {
        self.write(vertices, |_| Some(Row::rigid(joint)));
        self.changed.lines.push(format!(
            "Bound {} to {} alone.",
            self.subject(vertices),
            self.character.label(joint)
        ));
    }

    fn take_from_bones(&mut self, vertices: &[VertexId]) -> Result<(), BindError> {
        let scene = &self.changed.scene;
        let character = self.character;
        let (solid, membrane) = rayon::join(|| Solid::new(character), || self.membrane(vertices));
        let joints = self
            .chosen
            .clone()
            .unwrap_or_else(|| deforming_joints(character, &solid, &weighted_bones(scene)));
        let rows = weights_from_bones(
            scene,
            character,
            &solid,
            &self.without_eyes(&joints),
            &membrane,
            self.binding.influences,
            self.progress,
        )?;
        self.write(vertices, |vertex| {
            Some(rows[membrane.knot_of(character.rig.weld().point(vertex)?)?].clone())
        });

        self.changed.lines.push(format!(
            "Bound {} from {}.",
            self.subject(vertices),
            counted(joints.len(), "bone", "bones")
        ));
        let helpers: Vec<&str> = character
            .joints()
            .filter(|joint| !joints.contains(joint))
            .map(|joint| character.label(joint))
            .collect();
        if self.chosen.is_none() && !helpers.is_empty() {
            self.changed.lines.push(format!(
                "Left out {}: {}.",
                counted(helpers.len(), "helper bone", "helper bones"),
                listed(helpers.into_iter())
            ));
        }
        Ok(())
    }

    /// Copies the weights of the surface beneath. The `pending` vertices are still to be bound, so
    /// they are not copied from.
    fn take_from_body(
        &mut self,
        vertices: &[VertexId],
        pending: &[VertexId],
    ) -> Result<(), BindError> {
        let cloth = self.membrane(vertices);
        let weld = self.character.rig.weld();
        let no_body = || BindError::NoBody {
            subject: self.subject(vertices),
        };
        let body = self
            .body_without(pending, &[])
            .filter(|body| body.is_near(&cloth))
            .ok_or_else(no_body)?;
        let is_restricted = self.chosen.is_some() || !self.eyes.joints.is_empty();
        let joints = is_restricted.then(|| self.without_eyes(&self.allowed_joints()));
        let rows = body.weights(
            &self.changed.scene,
            &cloth,
            joints.as_deref(),
            self.progress,
        )?;
        let row_of = |vertex: VertexId| rows[cloth.knot_of(weld.point(vertex)?)?].clone();
        self.write(vertices, row_of);
        self.changed.lines.push(format!(
            "Bound {} from the surface beneath it.",
            self.subject(vertices)
        ));
        // Where the body follows none of the bones that the cloth may follow, the bones give the
        // weights.
        let left: Vec<VertexId> = vertices
            .iter()
            .copied()
            .filter(|&vertex| row_of(vertex).is_none())
            .collect();
        if left.is_empty() {
            Ok(())
        } else {
            self.take_from_bones(&left)
        }
    }

    fn write(&mut self, vertices: &[VertexId], row_of: impl Fn(VertexId) -> Option<Row> + Sync) {
        let scene = &self.changed.scene;
        self.changed.scene = scene.with_rows(vertices, |_, vertex| {
            self.rules.settle_spread(scene, vertex, row_of(vertex)?)
        });
    }

    /// Names the vertices for a sentence, as in "1,204 vertices of Jacket".
    fn subject(&self, vertices: &[VertexId]) -> String {
        let rig = self.character.rig;
        let nodes = holders(rig, vertices);
        let names = listed(nodes.iter().map(|&node| rig.mesh_label(node)));
        format!("{} of {names}", count_vertices(vertices.len()))
    }
}

//! Writes the edited joints and weights into a draft: in place wherever they fit, and
//! into new storage only where they must.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::error::{WriteError, WriteResult};
use super::plain;
use super::plain::{Column, Obstacle, Primitives, is_influence, write_in_place};
use crate::formats::changes::ChangeSet;
use crate::formats::gltf::accessor::{Component, Layout};
use crate::formats::gltf::{draco, json};
use crate::model::{
    DRACO_ROUNDING, Feature, Influences, SET_WIDTH, Scene, SurfaceId, VertexIndex, WeightFormat,
};
use crate::text::counted;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Joints,
    Weights,
}

/// The joints or the weights of one influence set.
#[derive(Clone, Copy)]
struct Attribute {
    kind: Kind,
    set: usize,
}

impl Attribute {
    fn of_sets(sets: std::ops::Range<usize>) -> impl Iterator<Item = Self> {
        sets.flat_map(|set| [Kind::Joints, Kind::Weights].map(|kind| Self { kind, set }))
    }

    fn name(self) -> String {
        match self.kind {
            Kind::Joints => format!("JOINTS_{}", self.set),
            Kind::Weights => format!("WEIGHTS_{}", self.set),
        }
    }

    fn element(self, influences: &Influences, vertex: VertexIndex) -> [f32; SET_WIDTH] {
        std::array::from_fn(|slot| {
            let influence = influences.slot(vertex, self.set * SET_WIDTH + slot);
            if self.kind == Kind::Joints {
                f32::from(influence.joint.0)
            } else {
                influence.weight
            }
        })
    }

    /// The numbers of these vertices, as the file stores them.
    fn column(
        self,
        influences: &Influences,
        component: Component,
        vertices: impl Iterator<Item = VertexIndex>,
    ) -> Column {
        let mut values = vertices
            .map(|vertex| self.element(influences, vertex))
            .collect::<Vec<_>>()
            .into_flattened();
        let normalized = self.kind == Kind::Weights && component != Component::F32;
        if normalized {
            for weight in &mut values {
                *weight = (*weight * component.unit()).round();
            }
        }
        Column {
            values,
            width: SET_WIDTH,
            component,
            normalized,
        }
    }

    fn outgrows_a_byte(self, influences: &Influences) -> bool {
        let is_over = |vertex| {
            self.element(influences, vertex)
                .iter()
                .any(|&joint| joint > f32::from(u8::MAX))
        };
        self.kind == Kind::Joints && !influences.rows_where(is_over).is_empty()
    }
}

/// The weights of surfaces that share them in the file, and were edited alike.
struct Patch<'a> {
    primitives: Primitives,
    stored: &'a Influences,
    edited: &'a Influences,
    changed_rows: &'a [VertexIndex],
    was_draco: bool,
}

/// Writes the changed rows. It also stores plainly each Draco surface that changes in any other
/// way.
pub fn patch(draft: &mut Draft, stored: &Scene, changes: &ChangeSet) -> WriteResult<()> {
    let by_surface: BTreeMap<SurfaceId, _> = changes
        .weights
        .iter()
        .map(|change| (change.surface, change))
        .collect();
    let mut patches: Vec<Patch> = Vec::new();
    let mut patches_by_accessors = FxHashMap::<_, Vec<usize>>::default();
    for (id, (surface, weights)) in
        SurfaceId::enumerate(stored.rig.surfaces.iter().zip(&stored.weights))
    {
        let change = by_surface.get(&id);
        let leaves_draco = surface.was_draco
            && (change.is_some()
                || changes.rig.surfaces.contains_key(&id)
                || changes.rig.stored_plainly.contains(&Feature::Draco));
        let (edited, changed_rows) =
            match change.and_then(|change| Some((&*change.edited, change.rows.as_deref()?))) {
                Some(rows) => rows,
                None if leaves_draco => (&**weights, &[][..]),
                None => continue,
            };
        let primitives = Primitives::of(draft.source, surface)?;
        let attributes = json::members(&primitives.declared(draft.source)["attributes"]);
        let accessors: Vec<_> = attributes.filter(|(name, _)| is_influence(name)).collect();
        // A Draco surface shares its weights with no other.
        let sharing = patches_by_accessors
            .entry((accessors, surface.was_draco.then_some(id)))
            .or_default();
        match sharing
            .iter()
            .find(|&&other| patches[other].edited.rows_unlike(edited).is_empty())
        {
            Some(&other) => patches[other].primitives.include(primitives),
            None => {
                sharing.push(patches.len());
                patches.push(Patch {
                    primitives,
                    stored: weights,
                    edited,
                    changed_rows,
                    was_draco: surface.was_draco,
                });
            }
        }
    }
    for patch in &patches {
        if patch.was_draco {
            patch.write_from_draco(draft)?;
        } else {
            patch.write_rows(draft)?;
        }
    }
    Ok(())
}

/// Replaces whatever joints and weights the primitives have, in the plainest types that hold them.
pub fn write_whole(
    draft: &mut Draft,
    primitives: &Primitives,
    influences: &Influences,
) -> WriteResult<()> {
    let sets = if influences.width() == 0 {
        0
    } else {
        influences.sets_in_use().max(1)
    };
    let written: Vec<String> = Attribute::of_sets(0..sets).map(Attribute::name).collect();
    let declared = json::members(&primitives.declared(draft.source)["attributes"]);
    for (name, _) in declared.filter(|(name, _)| is_influence(name) && !written.contains(name)) {
        primitives.remove_attribute(draft, name);
    }
    for attribute in Attribute::of_sets(0..sets) {
        let component = match (attribute.kind, influences.format()) {
            (Kind::Joints, _) if attribute.outgrows_a_byte(influences) => Component::U16,
            (Kind::Joints, _) | (Kind::Weights, WeightFormat::U8) => Component::U8,
            (Kind::Weights, WeightFormat::U16) => Component::U16,
            (Kind::Weights, WeightFormat::Float) => Component::F32,
        };
        let column = attribute.column(influences, component, influences.vertices());
        primitives.set_attribute(draft, &attribute.name(), &column, None)?;
    }
    Ok(())
}

impl Patch<'_> {
    fn write_from_draco(&self, draft: &mut Draft) -> WriteResult<()> {
        let decoded = draco::decode(draft.source, self.primitives.declared(draft.source))?;
        let decoded = decoded.ok_or(WriteError::MissingDracoData)?;
        plain::replace_draco(draft, &self.primitives, &decoded)?;
        let rescaled = without_rounding_error(self.edited);
        let count = rescaled.rows_unlike(self.edited).len();
        if count > 0 {
            self.primitives.note(
                draft,
                format!(
                    "{count} sums that Draco's rounding had left slightly off were rescaled to 1"
                ),
            );
        }
        if rescaled.width() == 0 {
            return Ok(());
        }
        write_whole(draft, &self.primitives, &rescaled)
    }

    fn write_rows(&self, draft: &mut Draft) -> WriteResult<()> {
        let attributes = &self.primitives.declared(draft.source)["attributes"];
        let has_set = |&set: &usize| {
            Attribute::of_sets(set..set + 1).all(|each| !attributes[each.name()].is_null())
        };
        let sets_in_file = (0..self.stored.widest() / SET_WIDTH)
            .take_while(has_set)
            .count();
        let sets_in_use = self.edited.sets_in_use().max(1);
        // A set that the file itself left empty is not ours to remove.
        let sets = if sets_in_use < self.stored.sets_in_use() {
            sets_in_use
        } else {
            sets_in_use.max(sets_in_file)
        };
        for attribute in Attribute::of_sets(sets..sets_in_file) {
            self.primitives.remove_attribute(draft, &attribute.name());
        }
        if sets != sets_in_file {
            self.primitives.note(
                draft,
                format!(
                    "it now has {} instead of {sets_in_file}",
                    counted(sets, "influence set", "influence sets")
                ),
            );
        }
        for attribute in Attribute::of_sets(0..sets) {
            self.write_attribute(draft, attribute, attribute.set < sets_in_file)?;
        }
        Ok(())
    }

    fn write_attribute(
        &self,
        draft: &mut Draft,
        attribute: Attribute,
        is_in_file: bool,
    ) -> WriteResult<()> {
        let bits = |influences, vertex| attribute.element(influences, vertex).map(f32::to_bits);
        let mut rows = self.changed_rows.to_vec();
        rows.retain(|&vertex| bits(self.stored, vertex) != bits(self.edited, vertex));
        if is_in_file && rows.is_empty() {
            return Ok(());
        }
        // A new set takes the types and the compression of the first.
        let template = if is_in_file {
            attribute
        } else {
            Attribute {
                set: 0,
                ..attribute
            }
        };
        let attributes = &self.primitives.declared(draft.source)["attributes"];
        let accessor =
            json::index(&attributes[template.name()]).ok_or(WriteError::WeightsWithoutAccessor)?;
        let layout = Layout::of(draft.source, accessor)?;
        let is_widened = layout.component.size() == 1 && attribute.outgrows_a_byte(self.edited);
        let component = if is_widened {
            Component::U16
        } else {
            layout.component
        };
        let whole = || attribute.column(self.edited, component, self.edited.vertices());
        if is_in_file {
            let obstacle = if is_widened {
                Some(Obstacle::NarrowJoints)
            } else if !draft.is_private(accessor, &layout, self.primitives.count()) {
                Some(Obstacle::Shared)
            } else {
                let column = attribute.column(self.edited, component, rows.iter().copied());
                let elements: Vec<usize> = rows.iter().map(|vertex| vertex.index()).collect();
                write_in_place(draft, accessor, &layout, &column, &elements)?
            };
            let Some(obstacle) = obstacle else {
                Column::restate_bounds(&mut draft.json["accessors"][accessor], whole);
                return Ok(());
            };
            self.primitives
                .note(draft, format!("{} {}", attribute.name(), obstacle.note()));
        }
        let like = layout.places().next().map(|place| place.view);
        self.primitives
            .set_attribute(draft, &attribute.name(), &whole(), like)
    }
}

/// Rescales the rows whose sums miss 1 by no more than Draco's rounding explains.
fn without_rounding_error(influences: &Influences) -> Influences {
    let mut result = influences.clone();
    for vertex in influences
        .vertices()
        .filter(|&vertex| !influences.sums_to_one(vertex))
    {
        let row = influences.row(vertex);
        let rescaled = row.tidied(usize::MAX).normalized(influences.format());
        if let Some(rescaled) = rescaled
            && (row.total() - 1.0).abs() < DRACO_ROUNDING
        {
            result.set_row(vertex, &rescaled);
        }
    }
    result
}

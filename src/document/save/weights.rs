//! Writes the edited joints and weights into a draft: in place wherever they fit, and
//! into new storage only where they must.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::plain::{self, Column, Primitives};
use crate::document::accessor::{Accessor, Component, Layout};
use crate::document::{Reading, draco, json};
use crate::scene::{DRACO_ROUNDING, Influences, SET_WIDTH, Scene};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Joints,
    Weights,
}

impl Kind {
    fn attribute(self, set: usize) -> String {
        format!("{}_{set}", if self == Self::Joints { "JOINTS" } else { "WEIGHTS" })
    }

    fn value(self, influences: &Influences, vertex: usize, slot: usize) -> f32 {
        let influence = influences.slot(vertex, slot);
        if self == Self::Joints { f32::from(influence.joint.0) } else { influence.weight }
    }

    fn element(self, influences: &Influences, vertex: usize, set: usize) -> [f32; SET_WIDTH] {
        std::array::from_fn(|slot| self.value(influences, vertex, set * SET_WIDTH + slot))
    }
}

/// With `undo_draco`, Draco primitives are written plain even where no weight changed.
pub fn patch(draft: &mut Draft, stored: &Scene, edited: &Scene, undo_draco: bool) -> Reading<()> {
    // Surfaces that share their weights in the file, and were edited alike, go on sharing them.
    let mut jobs: Vec<(Primitives, usize)> = Vec::new();
    let mut jobs_by_accessors = FxHashMap::<_, Vec<usize>>::default();
    for (at, surface) in edited.rig.surfaces.iter().enumerate() {
        let weights = &edited.weights[at];
        if Arc::ptr_eq(&stored.weights[at], weights) && !(undo_draco && surface.was_draco) {
            continue;
        }
        let primitives = Primitives::of(draft.source, surface)?;
        let attributes = json::members(&primitives.declared(draft.source)["attributes"]);
        let accessors: Vec<_> = attributes
            .filter(|(name, _)| name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_"))
            .collect();
        let sharing = jobs_by_accessors.entry((accessors, surface.was_draco.then_some(at))).or_default();
        match sharing.iter().find(|&&job| edited.weights[jobs[job].1].rows_unlike(weights).is_empty()) {
            Some(&job) => jobs[job].0.include(primitives),
            None => {
                sharing.push(jobs.len());
                jobs.push((primitives, at));
            }
        }
    }
    jobs.iter().try_for_each(|(primitives, at)| {
        let was_draco = edited.rig.surfaces[*at].was_draco;
        let (stored, edited) = (&stored.weights[*at], &edited.weights[*at]);
        let changed = edited.rows_unlike(stored);
        if changed.is_empty() && !(undo_draco && was_draco) {
            return Ok(());
        }
        patch_primitives(draft, primitives, was_draco, changed, stored, edited)
    })
}

fn patch_primitives(
    draft: &mut Draft,
    primitives: &Primitives,
    was_draco: bool,
    mut changed: Vec<u32>,
    stored: &Influences,
    edited: &Influences,
) -> Reading<()> {
    let source = draft.source;
    let declared = primitives.declared(source);
    let decoded = draco::decode(source, declared)?;
    // The scene keeps Draco's rounding, and every save takes it out: so the last one did from what is now stored.
    let rescaled = was_draco.then(|| [stored, edited].map(without_rounding_error));
    if let (Some(decoded), Some([_, rescaled])) = (&decoded, &rescaled) {
        plain::replace_draco(draft, primitives, decoded)?;
        let count = rescaled.rows_unlike(edited).len();
        if count > 0 {
            let note = format!("{count} sums that Draco's rounding had left slightly off were rescaled to 1");
            primitives.note(draft, note);
        }
    }
    if edited.width() == 0 {
        return Ok(());
    }
    let [stored, edited] = rescaled.as_ref().map_or([stored, edited], |both| both.each_ref());
    if was_draco {
        changed = edited.rows_unlike(stored);
    }

    let has_set = |&set: &usize| {
        [Kind::Joints, Kind::Weights]
            .iter()
            .all(|kind| !declared["attributes"][kind.attribute(set)].is_null())
    };
    let sets_in_file = (0..stored.widest() / SET_WIDTH).take_while(has_set).count();
    let sets_in_use = edited.sets_in_use().max(1);
    // A set that the file itself left empty is not ours to remove.
    let sets = if sets_in_use < stored.sets_in_use() { sets_in_use } else { sets_in_use.max(sets_in_file) };
    for kind in [Kind::Joints, Kind::Weights] {
        (sets..sets_in_file).for_each(|set| primitives.remove_attribute(draft, &kind.attribute(set)));
    }
    if sets != sets_in_file {
        primitives.note(
            draft,
            format!(
                "it now has {sets} influence set{} instead of {sets_in_file}",
                if sets == 1 { "" } else { "s" }
            ),
        );
    }
    for (set, kind) in (0..sets).flat_map(|set| [(set, Kind::Joints), (set, Kind::Weights)]) {
        let bits = |influences, vertex| kind.element(influences, vertex, set).map(f32::to_bits);
        let rows: Vec<usize> = changed
            .iter()
            .map(|&vertex| vertex as usize)
            .filter(|&vertex| bits(stored, vertex) != bits(edited, vertex))
            .collect();
        let exists = set < sets_in_file;
        if exists && rows.is_empty() && decoded.is_none() {
            continue;
        }
        // A new set takes the types and the compression of the first.
        let model_name = kind.attribute(if exists { set } else { 0 });
        let model = json::index(&declared["attributes"][&model_name])
            .ok_or("a weight attribute names no accessor")?;
        let layout = Layout::of(source, model)?;
        // What a Draco stream holds is what was read, whatever its accessor declares.
        let in_stream = decoded.as_ref().and_then(|decoded| decoded.attribute(&model_name)).transpose()?;
        let mut component = in_stream.map_or(layout.component, |found| found.component);
        if kind == Kind::Joints
            && component.size() == 1
            && !edited
                .rows_where(|vertex| kind.element(edited, vertex, set).iter().any(|&joint| joint > 255.0))
                .is_empty()
        {
            component = Component::U16;
        }
        let whole = || column(edited, kind, set, component, 0..edited.vertex_count());
        let name = kind.attribute(set);
        let obstacle = match () {
            () if !exists || decoded.is_some() => Some(None),
            () if component != layout.component => {
                Some(Some("was widened to 16 bits for a bone number above 255"))
            }
            () if !draft.is_private(model, &layout, primitives.count()) => {
                Some(Some("was shared with other data, so it got its own copy"))
            }
            () => {
                let obstacle = write_in_place(
                    draft,
                    model,
                    &layout,
                    &column(edited, kind, set, component, rows.iter().copied()),
                    &rows,
                )?;
                if obstacle.is_none() {
                    Column::restate_bounds(&mut draft.json["accessors"][model], whole);
                }
                obstacle.map(Some)
            }
        };
        if let Some(reason) = obstacle {
            let like = layout.places().next().map(|place| place.view);
            primitives.set_attribute(draft, &name, &whole(), like)?;
            reason.into_iter().for_each(|reason| primitives.note(draft, format!("{name} {reason}")));
        }
    }
    Ok(())
}

/// One attribute's numbers as the file stores them.
fn column(
    influences: &Influences,
    kind: Kind,
    set: usize,
    component: Component,
    vertices: impl Iterator<Item = usize>,
) -> Column {
    let mut values =
        vertices.map(|vertex| kind.element(influences, vertex, set)).collect::<Vec<_>>().into_flattened();
    let normalized = kind == Kind::Weights && component != Component::F32;
    if normalized {
        values.iter_mut().for_each(|weight| *weight = (*weight * component.unit()).round());
    }
    Column { values, width: SET_WIDTH, component, normalized }
}

/// `column` holds just the elements of `rows`. Returns the reason if they have no place to go.
pub fn write_in_place(
    draft: &mut Draft,
    accessor: usize,
    layout: &Layout,
    column: &Column,
    rows: &[usize],
) -> Reading<Option<&'static str>> {
    let read = Accessor::read(draft.source, accessor)?;
    let sparse_element: FxHashMap<usize, usize> = read
        .sparse_indices()
        .iter()
        .enumerate()
        .map(|(element, &vertex)| (vertex as usize, element))
        .collect();
    let bytes = column.encode();
    let (mut dense, mut sparse) = (Vec::new(), Vec::new());
    for (&vertex, bytes) in rows.iter().zip(bytes.chunks(column.stride())) {
        match sparse_element.get(&vertex) {
            Some(&element) => sparse.push((element, bytes)),
            None => dense.push((vertex, bytes)),
        }
    }
    if layout.dense.is_none() && !dense.is_empty() {
        return Ok(Some("was sparse and had no place for the edited vertices, so it is now stored in full"));
    }
    let writes = [(layout.dense, dense), (layout.sparse.map(|(_, _, values)| values), sparse)];
    if !writes.iter().flat_map(|(place, _)| place).all(|place| draft.is_writable(place)) {
        return Ok(Some("used a lossy meshopt filter, so it was compressed again without one"));
    }
    for (place, elements) in &writes {
        if let Some(place) = place {
            draft.write(place, elements)?;
        }
    }

    Ok(None)
}

fn without_rounding_error(influences: &Influences) -> Influences {
    let mut result = influences.clone();
    for vertex in (0..influences.vertex_count()).filter(|&vertex| !influences.sums_to_one(vertex)) {
        let row = influences.row(vertex);
        let rescaled = row.tidied(usize::MAX).normalized(influences.format());
        if let Some(rescaled) = rescaled.filter(|_| (row.total() - 1.0).abs() < DRACO_ROUNDING) {
            result.set_row(vertex, &rescaled);
        }
    }
    result
}

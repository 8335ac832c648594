//! Reads a surface's `JOINTS_n` and `WEIGHTS_n` attributes into rows of influences.

use std::ops::Range;

use crate::formats::ReadResult;
use crate::formats::error::MeshError;
use crate::formats::gltf::accessor::{Accessor, Component};
use crate::model::{Influences, JointSlot, SET_WIDTH, WeightFormat};

/// One pair of `JOINTS_n` and `WEIGHTS_n`, both densified.
struct InfluenceSet {
    joints: Accessor,
    weights: Accessor,
    format: WeightFormat,
}

impl InfluenceSet {
    fn joints_of(&self, rows: Range<usize>) -> Vec<JointSlot> {
        let slot = |&joint: &u32| JointSlot(u16::try_from(joint).unwrap_or(u16::MAX));
        self.joints
            .window(rows)
            .integers()
            .iter()
            .map(slot)
            .collect()
    }

    fn weights_of(&self, rows: Range<usize>) -> Vec<f32> {
        self.weights.window(rows).floats()
    }
}

/// Reads set after set until one is missing or unreadable. Gives a warning if that loses any.
pub fn read(
    attribute: impl Fn(&str) -> Option<ReadResult<Accessor>>,
    vertex_count: usize,
) -> (Influences, Option<String>) {
    let mut sets = Vec::new();
    let warning = loop {
        let set = sets.len();
        match read_set(&attribute, set, vertex_count) {
            Ok(Some(read)) => sets.push(read),
            Ok(None) if attribute(&format!("WEIGHTS_{}", set + 1)).is_none() => break None,
            Ok(None) => {
                break Some(format!(
                    "influence set {set} is missing, so the later sets are ignored"
                ));
            }
            Err(cause) => {
                break Some(format!(
                    "influence set {set} and any after it are ignored: {cause}"
                ));
            }
        }
    };
    // Edits round to the coarsest set, which every finer one can store too.
    let format = sets.iter().map(|set| set.format).max().unwrap_or_default();
    let block = |rows: Range<usize>| {
        let joints = sets.iter().map(|set| set.joints_of(rows.clone()));
        let weights = sets.iter().map(|set| set.weights_of(rows.clone()));
        (interleave(joints.collect()), interleave(weights.collect()))
    };
    let row_count = if sets.is_empty() { 0 } else { vertex_count };
    let influences = Influences::new(row_count, sets.len() * SET_WIDTH, format, block);
    (influences, warning)
}

/// `None` if the surface has neither attribute of this set.
fn read_set(
    attribute: impl Fn(&str) -> Option<ReadResult<Accessor>>,
    set: usize,
    vertex_count: usize,
) -> ReadResult<Option<InfluenceSet>> {
    let read = |kind: &str| {
        let name = format!("{kind}_{set}");
        let found = attribute(&name).map(|found| found?.shaped(&[SET_WIDTH], Some(vertex_count)));
        found.transpose().map_err(|cause| MeshError::InAttribute {
            name,
            cause: Box::new(cause),
        })
    };
    let (joints, mut weights) = match (read("JOINTS")?, read("WEIGHTS")?) {
        (Some(joints), Some(weights)) => (joints, weights),
        (None, None) => return Ok(None),
        (Some(_), None) => return Err(MeshError::JointsWithoutWeights { set }.into()),
        (None, Some(_)) => return Err(MeshError::WeightsWithoutJoints { set }.into()),
    };
    let format = match weights.component {
        Component::F32 => WeightFormat::Float,
        Component::U16 => WeightFormat::U16,
        Component::U8 => WeightFormat::U8,
        other => {
            let component_type = other as u32;
            return Err(MeshError::WeightType {
                set,
                component_type,
            }
            .into());
        }
    };
    // Integer weights mean nothing else, whether or not the exporter set the flag.
    weights.normalized = true;
    Ok(Some(InfluenceSet {
        joints: joints.densified(),
        weights: weights.densified(),
        format,
    }))
}

/// Joins the sets vertex by vertex, so that each vertex's slots lie together.
fn interleave<T: Copy>(mut sets: Vec<Vec<T>>) -> Vec<T> {
    if sets.len() <= 1 {
        return sets.pop().unwrap_or_default();
    }
    let mut rows = Vec::with_capacity(sets.len() * sets[0].len());
    for start in (0..sets[0].len()).step_by(SET_WIDTH) {
        for set in &sets {
            rows.extend_from_slice(&set[start..start + SET_WIDTH]);
        }
    }
    rows
}

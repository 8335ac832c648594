use crate::formats::Reading;
use crate::formats::gltf::accessor::{Accessor, Component};
use crate::model::{Influences, JointSlot, SET_WIDTH, WeightFormat};

/// Reads set after set until one is missing or unreadable, and says why if it was the latter.
pub fn read(
    attribute: impl Fn(&str) -> Option<Reading<Accessor>>,
    count: usize,
) -> (Influences, Option<String>) {
    let mut sets = Vec::new();
    let fault = loop {
        let set = sets.len();
        match read_set(&attribute, set, count) {
            Ok(Some(pair)) => sets.push(pair),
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
    let format = sets
        .iter()
        .map(|&(_, _, format)| format)
        .max()
        .unwrap_or_default();
    let block = |rows: std::ops::Range<usize>| {
        let slot = |joint: u32| JointSlot(u16::try_from(joint).unwrap_or(u16::MAX));
        let joints = sets.iter().map(|(joints, ..)| {
            joints
                .window(rows.clone())
                .integers()
                .iter()
                .copied()
                .map(slot)
                .collect()
        });
        (
            interleave(joints.collect()),
            interleave(
                sets.iter()
                    .map(|(_, weights, _)| weights.window(rows.clone()).floats())
                    .collect(),
            ),
        )
    };
    (
        Influences::new(
            if sets.is_empty() { 0 } else { count },
            sets.len() * SET_WIDTH,
            format,
            block,
        ),
        fault,
    )
}

type Set = (Accessor, Accessor, WeightFormat);

fn read_set(
    attribute: impl Fn(&str) -> Option<Reading<Accessor>>,
    set: usize,
    count: usize,
) -> Reading<Option<Set>> {
    let read = |kind: &str| {
        let name = format!("{kind}_{set}");
        let found = attribute(&name).map(|found| found?.shaped(&[SET_WIDTH], Some(count)));
        found
            .transpose()
            .map_err(|cause| format!("{name}: {cause}"))
    };
    let (joints, mut weights) = match (read("JOINTS")?, read("WEIGHTS")?) {
        (Some(joints), Some(weights)) => (joints, weights),
        (None, None) => return Ok(None),
        (Some(_), None) => return Err(format!("JOINTS_{set} has no WEIGHTS_{set}")),
        (None, Some(_)) => return Err(format!("WEIGHTS_{set} has no JOINTS_{set}")),
    };
    let format = match weights.component {
        Component::F32 => WeightFormat::Float,
        Component::U16 => WeightFormat::U16,
        Component::U8 => WeightFormat::U8,
        other => {
            return Err(format!(
                "WEIGHTS_{set} has component type {}, not float, u8 or u16",
                other as u32
            ));
        }
    };
    // Integer weights mean nothing else, whether or not the exporter set the flag.
    weights.normalized = true;
    Ok(Some((joints.densified(), weights.densified(), format)))
}

fn interleave<T: Copy>(mut sets: Vec<Vec<T>>) -> Vec<T> {
    if sets.len() <= 1 {
        return sets.pop().unwrap_or_default();
    }
    let mut rows = Vec::with_capacity(sets.len() * sets[0].len());
    for start in (0..sets[0].len()).step_by(SET_WIDTH) {
        sets.iter()
            .for_each(|set| rows.extend_from_slice(&set[start..start + SET_WIDTH]));
    }
    rows
}

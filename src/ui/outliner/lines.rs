//! The skeleton as the lines of an outline. Only a branch indents, so that a long chain keeps its
//! names in view.

use rustc_hash::FxHashSet;

use crate::model::{NodeId, Rig};

/// `Line::guides_below` has no bit for a deeper level.
const DEEPEST_LEVEL: u32 = u64::BITS - 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub bone: NodeId,
    /// How many branches lie above it.
    pub level: u32,
    /// The level of the bone that it hangs from, if that is listed.
    pub parent_level: Option<u32>,
    pub child_count: usize,
    /// A bit for each level whose guide runs on below this line.
    pub guides_below: u64,
}

impl Line {
    pub fn alone(bone: NodeId) -> Self {
        Self {
            bone,
            level: 0,
            parent_level: None,
            child_count: 0,
            guides_below: 0,
        }
    }
}

pub fn outline(rig: &Rig, folded: &FxHashSet<NodeId>) -> Vec<Line> {
    let mut child_counts = vec![0; rig.nodes.len()];
    for parent in rig.bones().filter_map(|bone| rig.parent_bone(bone)) {
        child_counts[parent.index()] += 1;
    }
    let mut lines: Vec<Line> = Vec::new();
    let mut line_of: Vec<Option<usize>> = vec![None; rig.nodes.len()];
    for bone in rig.bones() {
        let mut line = Line {
            child_count: child_counts[bone.index()],
            ..Line::alone(bone)
        };
        if let Some(parent) = rig.parent_bone(bone) {
            if folded.contains(&parent) {
                continue;
            }
            let Some(above) = line_of[parent.index()] else {
                continue;
            };
            let Line {
                level, child_count, ..
            } = lines[above];
            line.parent_level = Some(level);
            line.level = (level + u32::from(child_count > 1)).min(DEEPEST_LEVEL);
            for passed in lines[above..]
                .iter_mut()
                .rev()
                .take_while(|passed| passed.guides_below & 1 << level == 0)
            {
                passed.guides_below |= 1 << level;
            }
        }
        line_of[bone.index()] = Some(lines.len());
        lines.push(line);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Hierarchy, Node, Skin};

    #[test]
    fn a_chain_keeps_its_level_and_a_guide_runs_to_the_last_branch() {
        let parents = [None, Some(0), Some(1), Some(2), Some(0), Some(4)];
        let nodes = parents.map(|parent| Node {
            parent: parent.map(NodeId),
            ..Node::named("bone")
        });
        let mut rig = Rig::new(Hierarchy::new(nodes.to_vec()).unwrap());
        rig.skins.push(Skin {
            joints: (0..6).map(NodeId).collect(),
            ..Skin::default()
        });
        let shape = |folded: &[NodeId]| -> Vec<_> {
            outline(&rig, &folded.iter().copied().collect())
                .iter()
                .map(|line| (line.level, line.guides_below))
                .collect()
        };
        assert_eq!(
            shape(&[]),
            [
                (0, 0b01),
                (1, 0b11),
                (1, 0b11),
                (1, 0b01),
                (1, 0b10),
                (1, 0)
            ]
        );
        assert_eq!(
            shape(&[NodeId(1)]),
            [(0, 0b01), (1, 0b01), (1, 0b10), (1, 0)]
        );
    }
}

//! Names without what they share, such as `mixamorig:` or `_Armature`. No two ever come out alike.

use aho_corasick::{AhoCorasick, MatchKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{NodeId, Rig};

const SEPARATORS: [char; 6] = [':', '|', '_', '-', '.', ' '];
const LONGEST_AFFIX: usize = 80;
/// An affix on this many different words names a rig, as `J_Bip_` does, and not a part of one, as
/// `Hair_` does.
const WORDS_OF_A_RIG: usize = 12;
/// An affix is also shared if it is on more than three quarters of the names, and on more than this
/// many.
const FEW_NAMES: usize = 4;

/// The names of a rig's nodes, as the window shows them.
pub struct ShortNames {
    by_node: Vec<String>,
    bones: Vec<NodeId>,
    /// Finds the full names that have a shorter one, in the order of `replacements`.
    finder: Option<AhoCorasick>,
    replacements: Vec<String>,
}

impl ShortNames {
    pub fn new(rig: &Rig) -> Self {
        let bones: Vec<NodeId> = rig.bones().collect();
        let full: Vec<&str> = bones.iter().map(|&bone| rig.nodes.label(bone)).collect();
        let mut by_node: Vec<String> = rig
            .nodes
            .iter()
            .map(|(id, _)| rig.nodes.label(id).to_owned())
            .collect();
        let mut patterns = Vec::new();
        let mut replacements = Vec::new();
        for ((bone, full), short) in bones.iter().zip(&full).zip(shortened(&full)) {
            if short != *full {
                by_node[bone.index()] = short.to_owned();
                patterns.push(*full);
                replacements.push(short.to_owned());
            }
        }
        let finder = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(patterns)
            .ok();
        Self {
            by_node,
            bones,
            finder,
            replacements,
        }
    }

    pub fn of(&self, node: NodeId) -> &str {
        &self.by_node[node.index()]
    }

    /// The sentence with every bone under its short name.
    pub fn within(&self, sentence: &str) -> String {
        match &self.finder {
            Some(finder) => finder.replace_all(sentence, &self.replacements),
            None => sentence.to_owned(),
        }
    }

    /// The name in at most `letters` letters and marks, cut where it still fits no other bone.
    pub fn abbreviated(&self, node: NodeId, letters: usize) -> String {
        let others = self
            .bones
            .iter()
            .filter(|&&other| other != node)
            .map(|&other| self.of(other));
        abbreviated(self.of(node), letters, others)
    }
}

/// Each name without the prefix that it shares with many and that does not tell it from any.
pub fn without_prefixes<'a>(names: &[&'a str]) -> Vec<&'a str> {
    without_shared(names, |name, at| name.split_at(at + 1))
}

/// Each name without the prefix and suffix that it shares with many and that do not tell it from
/// any.
pub fn shortened<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let cores = without_shared(&without_prefixes(names), |name, at| {
        (&name[at..], &name[..at])
    });
    let mut uses = FxHashMap::<&str, usize>::default();
    for (&core, &name) in cores.iter().zip(names) {
        *uses.entry(core).or_default() += 1;
        *uses.entry(name).or_default() += usize::from(core != name);
    }
    cores
        .iter()
        .zip(names)
        .map(|(&core, &name)| if uses[core] == 1 { core } else { name })
        .collect()
}

/// Each name without the longest affix that it shares with many. `split` cuts a name at a
/// separator, into an affix and the rest.
fn without_shared<'a>(
    names: &[&'a str],
    split: fn(&'a str, usize) -> (&'a str, &'a str),
) -> Vec<&'a str> {
    let splits = |name: &'a str| {
        let all = name
            .match_indices(SEPARATORS)
            .map(move |(at, _)| split(name, at));
        all.filter(|(affix, rest)| {
            affix.len() <= LONGEST_AFFIX && rest.contains(char::is_alphabetic)
        })
    };
    let mut rests_of = FxHashMap::<&str, Vec<&str>>::default();
    let mut uses_of_rest = FxHashMap::<&str, usize>::default();
    for &name in names {
        *uses_of_rest.entry(name).or_default() += 1;
        for (affix, rest) in splits(name) {
            rests_of.entry(affix).or_default().push(rest);
            *uses_of_rest.entry(rest).or_default() += 1;
        }
    }
    rests_of.retain(|affix, rests| {
        let words: FxHashSet<String> = rests
            .iter()
            .map(|rest| rest.replace(char::is_numeric, ""))
            .collect();
        let is_on_nearly_all = rests.len() > FEW_NAMES && rests.len() * 4 > names.len() * 3;
        // Without `.L`, the rest is also that of the name with `.R`.
        let tells_apart =
            rests.iter().filter(|rest| uses_of_rest[*rest] > 1).count() * 2 > rests.len();
        let is_shared = is_on_nearly_all || words.len() >= WORDS_OF_A_RIG;
        is_shared && !tells_apart && affix.contains(char::is_alphabetic)
    });
    let shortest_rest = |name: &'a str| {
        let rests = splits(name)
            .filter(|(affix, _)| rests_of.contains_key(affix))
            .map(|(_, rest)| rest);
        rests.min_by_key(|rest| rest.len()).unwrap_or(name)
    };
    names.iter().map(|name| shortest_rest(name)).collect()
}

/// Cuts `name` to at most `letters` letters and marks, in the first way that none of `others` fits.
pub fn abbreviated<'a>(
    name: &str,
    letters: usize,
    others: impl Iterator<Item = &'a str> + Clone,
) -> String {
    let all: Vec<char> = name.chars().collect();
    if all.len() <= letters {
        return name.to_owned();
    }
    let text = |range: std::ops::Range<usize>| all[range].iter().collect::<String>();
    let kept = letters.saturating_sub(1);
    // The first choice gives two fifths of the letters to the head, and the rest to the tail.
    let usual_head = kept * 2 / 5;
    let ends = |head: usize| (text(0..head), text(all.len() - (kept - head)..all.len()));
    for head in [usual_head, 1.min(kept), 0, kept * 3 / 5, kept * 4 / 5, kept] {
        let (head, tail) = ends(head);
        if !others
            .clone()
            .any(|other| other.starts_with(&head) && other.ends_with(&tail))
        {
            return format!("{head}…{tail}");
        }
    }
    // No pair of ends tells the name apart, so a stretch of its middle is tried.
    let width = kept.saturating_sub(1).max(1);
    for start in 1..all.len().min(LONGEST_AFFIX).saturating_sub(width) {
        let middle = text(start..start + width);
        if !others.clone().any(|other| other.contains(&middle)) {
            return format!("…{middle}…");
        }
    }
    let (head, tail) = ends(usual_head);
    format!("{head}…{tail}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::fixtures::seeded;

    const PARTS: [&str; 12] = [
        "Arm", "Hand", "Leg", "Foot", "Toe", "Thumb", "Index", "Ring", "Little", "Eye", "Ear",
        "Knee",
    ];

    fn short(names: &[String]) -> Vec<&str> {
        shortened(&names.iter().map(String::as_str).collect::<Vec<_>>())
    }

    #[test]
    fn what_most_names_share_is_left_out() {
        let cores = ["hips", "chest", "arm.L", "arm.R", "leg.L", "leg.R"];
        let mut names = cores
            .map(|core| format!("rig:DEF-{core}_Armature"))
            .to_vec();
        names.push("root_bone".to_owned());
        assert_eq!(short(&names), [&cores[..], &["root_bone"]].concat());
        assert_eq!(shortened(&cores), cores);
    }

    #[test]
    fn the_body_loses_its_prefix_among_many_hair_bones_and_keeps_its_sides() {
        let sided = |side| PARTS.map(|part| format!("J_Bip_{side}_{part}"));
        let hair = (0..60).map(|strand| format!("Hair_Joint{strand}"));
        let names: Vec<String> = sided("L")
            .into_iter()
            .chain(sided("R"))
            .chain(hair)
            .collect();
        let short = short(&names);
        assert_eq!(
            [short[0], short[13], short[24]],
            ["L_Arm", "R_Hand", "Hair_Joint0"]
        );
    }

    #[test]
    fn prefixes_that_tell_bones_apart_stay() {
        let names = [
            PARTS.map(|part| format!("DEF-{part}")),
            PARTS.map(|part| format!("ORG-{part}")),
        ]
        .concat();
        assert_eq!(short(&names), names);
    }

    #[test]
    fn a_cut_keeps_the_part_that_tells_a_name_from_the_others() {
        let cut =
            |name, letters, others: &[&str]| abbreviated(name, letters, others.iter().copied());
        assert_eq!(
            cut(
                "LeftHandMiddle2",
                11,
                &["LeftHandMiddle1", "RightHandMiddle2"]
            ),
            "Left…iddle2"
        );
        assert_eq!(
            cut("Skirt_Front_end", 10, &["Skirt_Point_end"]),
            "S…ront_end"
        );
        assert_eq!(
            cut("Hair_long_A_strand_01", 7, &["Hair_long_B_strand_01"]),
            "…ong_A…"
        );
    }

    proptest! {
        #![proptest_config(seeded(300))]
        #[test]
        fn different_names_never_come_out_alike(
            names in prop::collection::hash_set("(rig:|DEF-)?(rig:)?[a-d]{1,2}(_x|\\.L)?", 0..40),
        ) {
            let names: Vec<String> = names.into_iter().collect();
            prop_assert_eq!(short(&names).into_iter().collect::<FxHashSet<_>>().len(), names.len());
        }
    }
}

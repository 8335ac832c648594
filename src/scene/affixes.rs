//! What most bone names share, such as `mixamorig:` or `_Armature`, and a narrow cell can do without.

use rustc_hash::FxHashMap;

const SEPARATORS: [char; 6] = [':', '|', '_', '-', '.', ' '];

#[derive(Clone, Debug, Default)]
pub struct Affixes {
    prefix: String,
    suffix: String,
}

impl Affixes {
    pub fn of(names: &[&str]) -> Self {
        let prefixes =
            names.iter().flat_map(|name| name.match_indices(SEPARATORS).map(|(at, _)| &name[..=at]));
        let suffixes =
            names.iter().flat_map(|name| name.match_indices(SEPARATORS).map(|(at, _)| &name[at..]));
        Self { prefix: longest_shared(prefixes, names.len()), suffix: longest_shared(suffixes, names.len()) }
    }

    pub fn strip<'a>(&self, name: &'a str) -> &'a str {
        let rest = name.strip_prefix(&self.prefix).unwrap_or(name);
        Some(rest.strip_suffix(&self.suffix).unwrap_or(rest)).filter(|core| !core.is_empty()).unwrap_or(name)
    }
}

/// More than three names in four must have it, which the sides of a body, `.L` and `.R`, never reach.
fn longest_shared<'a>(affixes: impl Iterator<Item = &'a str>, names: usize) -> String {
    const LONGEST: usize = 80;
    let mut uses = FxHashMap::<&str, usize>::default();
    affixes.filter(|affix| affix.len() <= LONGEST).for_each(|affix| *uses.entry(affix).or_default() += 1);
    let shared = uses.into_iter().filter(|&(_, count)| count > 4 && count * 4 > names * 3);
    shared.map(|(affix, _)| affix).max_by_key(|affix| affix.len()).unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_most_names_share_is_left_out() {
        let cores = ["hips", "chest", "arm.L", "arm.R", "leg.L", "leg.R"];
        let mut names = cores.map(|core| format!("rig:DEF-{core}_Armature")).to_vec();
        names.push("root_bone".to_owned());
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let affixes = Affixes::of(&names);
        let short: Vec<&str> = names.iter().map(|name| affixes.strip(name)).collect();
        assert_eq!(short, [&cores[..], &["root_bone"]].concat());
        assert_eq!(Affixes::of(&cores).strip("arm.L"), "arm.L");
    }
}

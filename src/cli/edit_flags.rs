//! Turns the declarations of edits into flags, and the flags that were given back into edits.

use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command};

use super::flag_values::{Mistake, fill_in};
use crate::model::Rig;
use crate::ops::{AnyEdit, Flag, Listed, Repeat, Subject, Value, edits_of};

pub const HEADING: &str = "Edits, in the order in which they are made";
/// The flags of which a command needs at least one.
pub const GROUP: &str = "edits";

/// The flags of one subject. The type parameter lets `clap` flatten them into a command.
pub struct EditFlags<S> {
    given: Vec<Given>,
    subject: std::marker::PhantomData<S>,
}

pub trait HasSubject {
    const SUBJECT: Subject;
}

/// One edit that the user asked for.
pub struct Given {
    listed: &'static Listed,
    flag: &'static Flag,
    values: Vec<String>,
}

impl<S> EditFlags<S> {
    /// The edits in the order of their list. Every name is looked up in this rig.
    pub fn edits(&self, rig: &Rig) -> Result<Vec<AnyEdit>, Mistake> {
        self.given.iter().map(|given| given.edit(rig)).collect()
    }

    /// The same, for a command that looks each one's names up once those before it are made.
    pub fn given(&self) -> &[Given] {
        &self.given
    }
}

impl Given {
    pub fn edit(&self, rig: &Rig) -> Result<AnyEdit, Mistake> {
        edit_from(self.listed, self.flag, &self.values, Some(rig))
    }
}

fn flags_of(subject: Subject) -> impl Iterator<Item = (&'static Listed, &'static Flag)> {
    edits_of(subject).flat_map(|listed| {
        listed
            .declaration
            .flags
            .iter()
            .map(move |flag| (listed, flag))
    })
}

/// Without a rig, the names of bones are passed over, which still checks the form of the values.
fn edit_from(
    listed: &Listed,
    flag: &Flag,
    values: &[String],
    rig: Option<&Rig>,
) -> Result<AnyEdit, Mistake> {
    let mut edit = (listed.usual)();
    for parameter in edit.parameters() {
        match parameter.value {
            Value::Switch(is_on) if !parameter.placeholder.is_empty() => {
                *is_on = parameter.placeholder == flag.long
            }
            Value::Roles(changes) => changes.fills_in = false,
            _ => {}
        }
    }
    for value in values {
        fill_in(&mut edit, flag, value, rig)?;
    }
    Ok(edit)
}

fn argument(listed: &'static Listed, flag: &'static Flag) -> Arg {
    let argument = Arg::new(flag.long)
        .long(flag.long)
        .help(help(listed, flag))
        .help_heading(HEADING)
        .group(GROUP)
        .conflicts_with_all(flag.conflicts);
    if flag.pattern.is_empty() {
        return argument.action(ArgAction::SetTrue);
    }
    let check_form = |text: &str| -> Result<String, Mistake> {
        edit_from(listed, flag, &[text.to_owned()], None)?;
        Ok(text.to_owned())
    };
    let action = if flag.repeat == Repeat::Never {
        ArgAction::Set
    } else {
        ArgAction::Append
    };
    // Only a time can start with a minus sign. Elsewhere that is the next flag.
    let takes_times = (listed.usual)()
        .parameters()
        .iter()
        .any(|each| matches!(each.value, Value::ClipTime { .. }));
    argument
        .value_name(flag.pattern)
        .action(action)
        .allow_hyphen_values(takes_times)
        .allow_negative_numbers(true)
        .value_parser(check_form)
}

/// The edit's sentence, and then the tip of each parameter that the flag sets.
fn help(listed: &Listed, flag: &Flag) -> String {
    let mut sentences = vec![listed.declaration.sentence.to_owned()];
    for parameter in (listed.usual)().parameters() {
        let placeholder = parameter.placeholder;
        if placeholder == flag.long {
            sentences = vec![parameter.tip.to_owned()];
        } else if !placeholder.is_empty()
            && flag.pattern.contains(placeholder)
            && !parameter.tip.is_empty()
        {
            sentences.push(format!("{placeholder}: {}", parameter.tip));
        }
    }
    if flag.repeat != Repeat::Never {
        sentences.push("May be repeated".to_owned());
    }
    sentences.join(". ")
}

impl<S: HasSubject> clap::Args for EditFlags<S> {
    fn augment_args(command: Command) -> Command {
        let command = command.group(ArgGroup::new(GROUP).required(true).multiple(true));
        command.args(flags_of(S::SUBJECT).map(|(listed, flag)| argument(listed, flag)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: HasSubject> clap::FromArgMatches for EditFlags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for (listed, flag) in flags_of(S::SUBJECT) {
            for values in occurrences(matches, flag) {
                given.push(Given {
                    listed,
                    flag,
                    values,
                });
            }
        }
        Ok(Self {
            given,
            subject: std::marker::PhantomData,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// The values of each edit that a flag asks for.
fn occurrences(matches: &ArgMatches, flag: &Flag) -> Vec<Vec<String>> {
    if flag.pattern.is_empty() {
        return if matches.get_flag(flag.long) {
            vec![Vec::new()]
        } else {
            Vec::new()
        };
    }
    let Some(values) = matches.get_many::<String>(flag.long) else {
        return Vec::new();
    };
    match flag.repeat {
        Repeat::Together => vec![values.cloned().collect()],
        Repeat::Never | Repeat::Separately => values.map(|value| vec![value.clone()]).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::EDITS;

    #[test]
    fn the_example_of_every_flag_has_its_form_and_every_placeholder_has_a_parameter() {
        for listed in EDITS {
            for flag in listed
                .declaration
                .flags
                .iter()
                .filter(|flag| !flag.pattern.is_empty())
            {
                let edit = edit_from(listed, flag, &[flag.example.to_owned()], None);
                assert!(edit.is_ok(), "--{}: {edit:?}", flag.long);
            }
        }
        let misdeclared = Flag::with_value("prune", "THRESHOLD", "0.1");
        let prune = EDITS
            .iter()
            .find(|listed| listed.declaration.name == "Prune")
            .unwrap();
        assert!(edit_from(prune, &misdeclared, &["0.1".to_owned()], None).is_err());
    }

    #[test]
    fn the_manual_names_every_flag() {
        let manual = include_str!("../../docs/commands.md");
        for flag in EDITS.iter().flat_map(|listed| listed.declaration.flags) {
            assert!(
                manual.contains(&format!("--{}", flag.long)),
                "--{}",
                flag.long
            );
        }
    }
}

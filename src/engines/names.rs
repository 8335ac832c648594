//! An engine in words: as an argument of the command, and as a part of a sentence.

use super::{Anchor, ENGINES, Engine, Keeps, Rescales};

impl Engine {
    /// Reads a profile's name, or `custom:COUNT[,largest][,rescale]`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let Some(settings) = text.strip_prefix("custom:") else {
            return ENGINES.into_iter().find(|engine| engine.name == text);
        };
        let mut words = settings.split(',');
        let count = words.next()?.parse().ok().filter(|&count| count > 0)?;
        let mut engine = Self::custom(count, Keeps::First, false);
        for word in words {
            match word {
                "first" => engine.keeps = Keeps::First,
                "largest" => engine.keeps = Keeps::Largest,
                "rescale" => engine.rescales = Rescales::Absolute,
                _ => return None,
            }
        }
        Some(engine)
    }

    /// What [`Self::parse`] takes for this engine.
    pub fn argument(&self) -> String {
        match (self.name, self.influences) {
            (Self::CUSTOM_NAME, Some(count)) => {
                let keeps = if self.keeps == Keeps::Largest {
                    ",largest"
                } else {
                    ""
                };
                let rescales = if self.rescales == Rescales::Never {
                    ""
                } else {
                    ",rescale"
                };
                format!("custom:{count}{keeps}{rescales}")
            }
            (name, _) => name.to_owned(),
        }
    }

    /// The engine's name as it stands in a sentence.
    pub fn title(&self) -> String {
        match (self.name, self.influences) {
            (Self::CUSTOM_NAME, _) => "the custom engine".to_owned(),
            (_, Some(count)) if self.is_directxtk() => format!("DirectXTK with {count} a vertex"),
            _ => self.label.to_owned(),
        }
    }

    /// DirectXTK's three profiles differ only in the number of influences, and the window offers
    /// them as one.
    pub fn is_directxtk(&self) -> bool {
        self.name.starts_with("directxtk")
    }

    /// A sentence on which weights the engine reads, and what it does with them.
    pub fn describe(&self) -> String {
        let which = if self.keeps == Keeps::First {
            "first"
        } else {
            "largest"
        };
        let read = match self.influences {
            None => "every weight".to_owned(),
            Some(1) => format!("the {which} weight"),
            Some(count) => format!("the {which} {count} weights"),
        };
        let rescaled = match self.rescales {
            Rescales::Never => "as stored",
            Rescales::SignedFloats => "normalized if they are floats",
            _ => "normalized",
        };
        let assumed = self
            .unconfirmed
            .map_or(String::new(), |what| format!(". Not confirmed: {what}"));
        format!("Reads {read}, {rescaled}{assumed}")
    }

    /// Where missing weight pulls to, in words.
    pub fn anchor_name(&self) -> &'static str {
        match self.anchor {
            Anchor::World => "the world's origin",
            Anchor::Model => "the model's origin",
            Anchor::MeshNode => "the origin of their mesh's node",
            Anchor::Skeleton => "the skeleton's origin",
        }
    }
}

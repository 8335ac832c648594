//! Reads the text of a BVH file into its joints and the numbers of its frames.

use glam::Vec3;

use crate::formats::error::{BvhError, BvhFault};
use crate::formats::limits::{MAX_DECODED_NUMBERS, MAX_DEPTH, MAX_JOINTS};
use crate::formats::{ReadError, ReadResult, limits};

/// Each frame becomes a rotation and a translation for each joint.
const NUMBERS_PER_KEY: usize = 7;
const MOST_QUOTED_LETTERS: usize = 24;

/// The number is that of an axis.
#[derive(Clone, Copy)]
pub enum Channel {
    Position(usize),
    Rotation(usize),
}

pub struct Joint {
    pub name: String,
    /// It comes earlier in the list.
    pub parent: Option<usize>,
    pub offset: Vec3,
    pub channels: Vec<Channel>,
}

pub struct Capture {
    /// Each end site is a joint without channels.
    pub joints: Vec<Joint>,
    pub frame_secs: f32,
    /// Each has a number for each channel, in the order of the joints.
    pub frames: Vec<Vec<f32>>,
}

/// The words of a text. Braces and colons need no space round them.
struct Words<'t> {
    rest: &'t str,
    line: usize,
}

impl<'t> Words<'t> {
    fn skip_space(&mut self) {
        let word = self.rest.trim_start();
        let space = &self.rest[..self.rest.len() - word.len()];
        self.line += space.matches(['\r', '\n']).count() - space.matches("\r\n").count();
        self.rest = word;
    }

    fn take(&mut self, length: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn word(&mut self, expected: &'static str) -> ReadResult<&'t str> {
        let line = self.line;
        self.skip_space();
        if self.rest.is_empty() {
            return Err(BvhError {
                line,
                fault: BvhFault::Truncated(expected),
            }
            .into());
        }
        let end = self
            .rest
            .find(|letter: char| letter.is_whitespace() || "{}:".contains(letter));
        Ok(self.take(end.map_or(self.rest.len(), |end| end.max(1))))
    }

    /// The rest of this line, up to any of these marks.
    fn rest_of_line(&mut self, marks: &str) -> &'t str {
        let end = self
            .rest
            .find(|letter| "\r\n".contains(letter) || marks.contains(letter));
        self.take(end.unwrap_or(self.rest.len())).trim()
    }

    fn expect(&mut self, keyword: &'static str) -> ReadResult<()> {
        let word = self.word(keyword)?;
        if word.eq_ignore_ascii_case(keyword) {
            Ok(())
        } else {
            Err(self.unexpected(keyword, word))
        }
    }

    fn number(&mut self, expected: &'static str) -> ReadResult<f32> {
        let word = self.word(expected)?;
        self.as_number(word, expected)
    }

    fn as_number(&self, word: &str, expected: &'static str) -> ReadResult<f32> {
        word.parse()
            .ok()
            .filter(|number: &f32| number.is_finite())
            .ok_or_else(|| self.unexpected(expected, word))
    }

    fn count(&mut self, expected: &'static str) -> ReadResult<usize> {
        let word = self.word(expected)?;
        word.parse().map_err(|_| self.unexpected(expected, word))
    }

    fn unexpected(&self, expected: &'static str, found: &str) -> ReadError {
        self.error(BvhFault::Unexpected {
            expected,
            found: found.chars().take(MOST_QUOTED_LETTERS).collect(),
        })
    }

    fn error(&self, fault: BvhFault) -> ReadError {
        BvhError {
            line: self.line,
            fault,
        }
        .into()
    }
}

pub fn capture(text: &str) -> ReadResult<Capture> {
    let mut words = Words {
        rest: text,
        line: 1,
    };
    words.expect("HIERARCHY")?;
    let joints = joints(&mut words)?;
    words.expect("Frames")?;
    words.expect(":")?;
    let promised = words.count("the number of frames")?;
    let numbers = promised.saturating_mul(joints.len() * NUMBERS_PER_KEY);
    limits::within("numbers in the keys", numbers, MAX_DECODED_NUMBERS)?;
    for keyword in ["Frame", "Time", ":"] {
        words.expect(keyword)?;
    }
    let word = words.word("the seconds of a frame")?;
    let frame_secs = words.as_number(word, "the seconds of a frame")?;
    if promised > 1
        && !(frame_secs.is_normal()
            && frame_secs > 0.0
            && (frame_secs * promised as f32).is_finite())
    {
        return Err(words.unexpected("a time above zero", word));
    }
    let width = joints.iter().map(|joint| joint.channels.len()).sum();
    Ok(Capture {
        joints,
        frame_secs,
        frames: frames(&mut words, promised, width)?,
    })
}

/// Reads up to and with the word MOTION.
fn joints(words: &mut Words) -> ReadResult<Vec<Joint>> {
    let mut joints: Vec<Joint> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    loop {
        let expected = match (open.is_empty(), joints.is_empty()) {
            (true, true) => "ROOT",
            (true, false) => "ROOT or MOTION",
            (false, _) => "OFFSET, CHANNELS, JOINT, End Site or }",
        };
        let word = words.word(expected)?;
        match (word.to_ascii_uppercase().as_str(), open.last().copied()) {
            ("MOTION", None) if !joints.is_empty() => return Ok(joints),
            (keyword @ ("ROOT" | "JOINT" | "END"), parent)
                if (keyword == "ROOT") == parent.is_none() =>
            {
                let written = words.rest_of_line("{");
                let name = match parent.filter(|_| keyword == "END") {
                    Some(parent) => format!("{}_End", joints[parent].name),
                    None => written.to_owned(),
                };
                words.expect("{")?;
                open.push(joints.len());
                joints.push(Joint {
                    name,
                    parent,
                    offset: Vec3::ZERO,
                    channels: Vec::new(),
                });
                limits::within("joints", joints.len(), MAX_JOINTS)?;
                limits::within("joints inside each other", open.len(), MAX_DEPTH)?;
            }
            ("OFFSET", Some(joint)) => {
                for axis in 0..3 {
                    joints[joint].offset[axis] = words.number("a number of the offset")?;
                }
            }
            ("CHANNELS", Some(joint)) => {
                for _ in 0..words.count("the number of channels")? {
                    joints[joint].channels.push(channel(words)?);
                }
            }
            ("}", Some(_)) => {
                open.pop();
            }
            _ => return Err(words.unexpected(expected, word)),
        }
    }
}

fn channel(words: &mut Words) -> ReadResult<Channel> {
    const EXPECTED: &str = "a channel such as Xposition or Zrotation";
    let word = words.word(EXPECTED)?;
    let lower = word.to_ascii_lowercase();
    let axis = lower.chars().next().and_then(|letter| "xyz".find(letter));
    match axis.map(|axis| (axis, &lower[1..])) {
        Some((axis, "position")) => Ok(Channel::Position(axis)),
        Some((axis, "rotation")) => Ok(Channel::Rotation(axis)),
        _ => Err(words.unexpected(EXPECTED, word)),
    }
}

/// Each frame is one line. Lines after the promised ones are left out, as other programs leave
/// them.
fn frames(words: &mut Words, promised: usize, expected: usize) -> ReadResult<Vec<Vec<f32>>> {
    let mut frames = Vec::new();
    while frames.len() < promised && expected > 0 {
        let line = words.line;
        words.skip_space();
        if words.rest.is_empty() {
            return Err(BvhError {
                line,
                fault: BvhFault::MissingFrames {
                    found: frames.len(),
                    promised,
                },
            }
            .into());
        }
        let numbers = words.rest_of_line("").split_whitespace();
        let frame: Vec<f32> = numbers
            .map(|word| words.as_number(word, "a number"))
            .collect::<ReadResult<_>>()?;
        if frame.len() != expected {
            return Err(words.error(BvhFault::FrameWidth {
                found: frame.len(),
                expected,
            }));
        }
        frames.push(frame);
    }
    Ok(frames)
}

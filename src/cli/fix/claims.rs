//! Gives each input of a batch an output of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::cli::error::CommandError;
use crate::formats::CONVERTED_EXTENSIONS;
use crate::formats::search::{FolderError, Input, has_extension};

/// Why an input gets no output.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NoOutput {
    #[error(transparent)]
    Folder(FolderError),
    #[error("its output would replace the input {}. Choose another --out-dir", output.display())]
    ReplacesInput { output: PathBuf },
    #[error(
        "{} is already the output of {}. Rename one of them, or name a folder that holds both",
        output.display(),
        owner.display()
    )]
    Taken { output: PathBuf, owner: PathBuf },
}

impl NoOutput {
    pub fn of(self, input: &Path) -> CommandError {
        match self {
            Self::Folder(cause) => CommandError::Open {
                file: input.to_owned(),
                cause: cause.into(),
            },
            cause => CommandError::fixing(input, cause),
        }
    }
}

pub struct Job {
    pub input: PathBuf,

    pub output: Result<PathBuf, NoOutput>,
}

/// A file that was found twice gets one job.
pub fn assign(mut inputs: Vec<Input>, folder: &Path) -> Vec<Job> {
    let mut claims = Claims {
        folder,
        inputs: BTreeSet::new(),
        owners: BTreeMap::new(),
    };
    inputs.retain(|input| claims.inputs.insert(resolved(&input.path)));
    // An FBX often lies beside its own export, which then keeps its name.
    let (fbx, gltf): (Vec<_>, Vec<_>) = inputs
        .iter()
        .enumerate()
        .partition(|(_, input)| is_fbx(input));
    let jobs = gltf.into_iter().chain(fbx).map(|(at, input)| {
        (
            at,
            Job {
                input: input.path.clone(),
                output: claims.output_of(input),
            },
        )
    });
    BTreeMap::from_iter(jobs).into_values().collect()
}

fn is_fbx(input: &Input) -> bool {
    CONVERTED_EXTENSIONS
        .iter()
        .any(|known| has_extension(&input.path, known))
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

struct Claims<'a> {
    folder: &'a Path,
    inputs: BTreeSet<PathBuf>,
    /// The input that owns each output. The key is in lower case, since its file system may ignore
    /// case.
    owners: BTreeMap<String, &'a Path>,
}

impl<'a> Claims<'a> {
    fn output_of(&mut self, input: &'a Input) -> Result<PathBuf, NoOutput> {
        if let Some(cause) = &input.failure {
            return Err(NoOutput::Folder(cause.clone()));
        }
        let output = self.folder.join(&input.relative);
        if is_fbx(input) {
            self.claim(&input.path, output.with_extension("glb"))
                .or_else(|_| self.claim(&input.path, output.with_added_extension("glb")))
        } else {
            self.claim(&input.path, output)
        }
    }

    fn claim(&mut self, input: &'a Path, output: PathBuf) -> Result<PathBuf, NoOutput> {
        let target = resolved(&output);
        if self.inputs.contains(&target) && target != resolved(input) {
            return Err(NoOutput::ReplacesInput { output });
        }
        let owner = *self
            .owners
            .entry(target.to_string_lossy().to_lowercase())
            .or_insert(input);
        if owner != input {
            return Err(NoOutput::Taken {
                output,
                owner: owner.to_owned(),
            });
        }
        Ok(output)
    }
}

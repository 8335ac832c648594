//! Keeps unsaved edits on disk, and finds those that a window left behind.
//!
//! Each window writes `ID.json`, and `ID.original` once it has saved, and holds a lock on
//! `ID.lock`. The system drops the lock however the process ends, so a record whose lock can be
//! taken is an orphan, and two windows never offer or remove each other's.

mod first_version;
mod record;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use record::{Original, Record, RestoreError};

use crate::editor::{Origin, Unsaved};
use crate::formats::Opened;
use crate::model::Scene;

/// Edits that follow one another within this time are written together.
const GATHER: Duration = Duration::from_millis(400);

/// A killed process keeps its locks while the system tears it down, and the next start may come
/// sooner than that.
const DYING: Duration = Duration::from_millis(1500);

/// The right to one record.
struct Claim {
    record: PathBuf,
    /// What the `.original` file holds, once this claim has written it.
    original: Option<Original>,
    _lock: File,
}

impl Claim {
    fn take(record: PathBuf) -> io::Result<Self> {
        let lock = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(record.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self {
            record,
            original: None,
            _lock: lock,
        })
    }

    fn take_by(record: &Path, deadline: Instant) -> Option<Self> {
        loop {
            match Self::take(record.to_owned()) {
                Err(error)
                    if error.kind() == io::ErrorKind::WouldBlock && Instant::now() < deadline =>
                {
                    std::thread::sleep(DYING / 20)
                }
                taken => return taken.ok(),
            }
        }
    }

    fn fresh(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let (_, lock) = tempfile::Builder::new()
            .prefix("edits-")
            .suffix(".lock")
            .tempfile_in(folder)?
            .keep()?;
        Self::take(lock.with_extension("json"))
    }

    fn write(&mut self, unsaved: &Unsaved) -> io::Result<()> {
        let (record, original_pieces) = Record::new(unsaved)?;
        if record.original.is_some() && record.original != self.original {
            self.replace("original", |out| {
                original_pieces
                    .iter()
                    .try_for_each(|piece| out.write_all(piece))
            })?;
            self.original.clone_from(&record.original);
        }
        self.replace("json", |out| Ok(serde_json::to_writer(out, &record)?))
    }

    fn replace(
        &self,
        extension: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> io::Result<()> {
        let staged = self.record.with_extension("tmp");
        let mut out = BufWriter::new(File::create(&staged)?);
        fill(&mut out)?;
        out.flush()?;
        out.get_ref().sync_all()?;
        fs::rename(staged, self.record.with_extension(extension))
    }

    fn remove(self) {
        for extension in ["json", "original", "tmp", "lock"] {
            _ = fs::remove_file(self.record.with_extension(extension));
        }
    }
}

/// Edits that a window left behind. Dropping this leaves them for the next start.
pub struct Orphan {
    claim: Claim,
    record: Record,
}

impl Orphan {
    /// Oldest first. A file that cannot be read, perhaps because a later release wrote it, is left
    /// alone.
    pub fn all(folder: &Path) -> Vec<Self> {
        let entries = folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut records: Vec<PathBuf> = entries
            .filter(|path| {
                path.extension()
                    .is_some_and(|extension| extension == "json")
            })
            .collect();
        records.sort_by_key(|path| path.metadata().and_then(|meta| meta.modified()).ok());
        let deadline = Instant::now() + DYING;
        let orphan = |path: PathBuf| {
            let claim = Claim::take_by(&path, deadline)?;
            let record = Record::parse(&fs::read(&claim.record).ok()?)?;
            Some(Self { claim, record })
        };
        records.into_iter().filter_map(orphan).collect()
    }

    pub fn origin(&self) -> &Origin {
        &self.record.origin
    }

    /// Takes the model as it is on disk. Gives the file that the work began with, and the scene
    /// with the edits.
    pub fn restore(&self, on_disk: Opened) -> Result<(Opened, Scene), RestoreError> {
        let original = fs::read(self.claim.record.with_extension("original")).unwrap_or_default();
        self.record.restore(on_disk, original.into())
    }

    pub fn discard(self) {
        self.claim.remove();
    }
}

enum Order {
    Keep(Option<Unsaved>),
    /// Its edits are now this window's, which takes its file over.
    Adopt(Claim),
}

/// Writes on a thread of its own, in order, so that an old record never replaces a newer one.
pub struct RecoveryWriter {
    thread: Option<(Sender<Order>, JoinHandle<()>)>,
    failure: Arc<Mutex<Option<String>>>,
}

impl RecoveryWriter {
    pub fn new(folder: PathBuf, wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        let ((orders, received), failure) = (channel(), Arc::new(Mutex::new(None)));
        let reported = failure.clone();
        let thread = std::thread::spawn(move || {
            serve(&folder, &received, |error| {
                *reported.lock().unwrap_or_else(PoisonError::into_inner) = Some(format!(
                    "Unsaved edits cannot be kept in {}: {error}. Save often",
                    folder.display()
                ));
                wake();
            });
        });
        Self {
            thread: Some((orders, thread)),
            failure,
        }
    }

    /// `None` once there is nothing to lose.
    pub fn keep(&self, unsaved: Option<Unsaved>) {
        self.send(Order::Keep(unsaved));
    }

    pub fn adopt(&self, orphan: Orphan) {
        self.send(Order::Adopt(orphan.claim));
    }

    fn send(&self, order: Order) {
        if let Some((orders, _)) = &self.thread {
            _ = orders.send(order);
        }
    }

    pub fn take_failure(&self) -> Option<String> {
        self.failure
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
    }
}

impl Drop for RecoveryWriter {
    fn drop(&mut self) {
        if let Some((orders, thread)) = self.thread.take() {
            drop(orders);
            _ = thread.join();
        }
    }
}

fn serve(folder: &Path, orders: &Receiver<Order>, report: impl Fn(io::Error)) {
    let mut claim: Option<Claim> = None;
    while let Ok(first) = orders.recv() {
        let (deadline, mut latest) = (Instant::now() + GATHER, None);
        let later = std::iter::from_fn(|| {
            orders
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
                .ok()
        });
        for order in [first].into_iter().chain(later) {
            match order {
                Order::Keep(unsaved) => latest = Some(unsaved),
                Order::Adopt(adopted) => {
                    if let Some(own) = claim.replace(adopted) {
                        own.remove();
                    }
                    latest = None;
                }
            }
        }
        match latest {
            Some(Some(unsaved)) => claim
                .take()
                .map_or_else(|| Claim::fresh(folder), Ok)
                .and_then(|taken| claim.insert(taken).write(&unsaved))
                .unwrap_or_else(&report),
            Some(None) => claim.take().into_iter().for_each(Claim::remove),
            None => {}
        }
    }
}

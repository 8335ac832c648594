//! Keeps unsaved edits on disk, and finds those that a window left behind.
//!
//! Each window writes `ID.json`, and `ID.original` once it has saved, and holds a lock on
//! `ID.lock`. The system drops the lock however the process ends, so a record whose lock can be
//! taken is an orphan, and two windows never offer or remove each other's.

mod record;
mod wire;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use record::RestoreError;

use crate::editor::background::job::Wake;
use crate::editor::{Origin, Unsaved};
use crate::formats::Opened;
use crate::model::Scene;
use record::Record;
use wire::Original;

/// Edits that follow one another within this time are written together.
const BATCH_WINDOW: Duration = Duration::from_millis(400);

/// A killed process keeps its locks while the system tears it down, and the next start may come
/// sooner than that.
const LOCK_TIMEOUT: Duration = Duration::from_millis(1500);
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(75);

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

    /// Tries again until the deadline, for as long as another process holds the lock.
    fn take_by(record: &Path, deadline: Instant) -> Option<Self> {
        loop {
            match Self::take(record.to_owned()) {
                Err(error)
                    if error.kind() == io::ErrorKind::WouldBlock && Instant::now() < deadline =>
                {
                    std::thread::sleep(LOCK_RETRY_INTERVAL)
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
        let (header, original_pieces) = record::header_for(unsaved)?;
        if header.original.is_some() && header.original != self.original {
            self.replace("original", |out| {
                for piece in &original_pieces {
                    out.write_all(piece)?;
                }
                Ok(())
            })?;
            self.original.clone_from(&header.original);
        }
        self.replace("json", |out| Ok(serde_json::to_writer(out, &header)?))
    }

    /// Writes one of the record's files so that a crash leaves either the old or the new one whole.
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
    /// All that the folder holds, oldest first. A file that cannot be read, perhaps because a later
    /// release wrote it, is left alone.
    pub fn all(folder: &Path) -> Vec<Self> {
        let Ok(entries) = folder.read_dir() else {
            return Vec::new();
        };
        let mut records: Vec<PathBuf> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| {
                path.extension()
                    .is_some_and(|extension| extension == "json")
            })
            .collect();
        records.sort_by_key(|path| path.metadata().and_then(|meta| meta.modified()).ok());
        let deadline = Instant::now() + LOCK_TIMEOUT;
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

/// What the window tells the thread that writes.
enum Order {
    Update(Update),
    /// The edits of this claim are now this window's, which takes its file over.
    Adopt(Claim),
}

enum Update {
    Write(Unsaved),
    Remove,
}

#[derive(Debug, thiserror::Error)]
#[error("Unsaved edits cannot be kept in {}: {cause}. Save often", folder.display())]
pub struct WriteFailure {
    folder: PathBuf,
    cause: io::Error,
}

/// Writes on a thread of its own, in order, so that an old record never replaces a newer one.
pub struct RecoveryWriter {
    /// It is taken only when the writer is dropped.
    thread: Option<(Sender<Order>, JoinHandle<()>)>,
    failure: Arc<Mutex<Option<WriteFailure>>>,
}

impl RecoveryWriter {
    pub fn new(folder: PathBuf, wake: Wake) -> Self {
        let (orders, received) = channel();
        let failure = Arc::new(Mutex::new(None));
        let reported = failure.clone();
        let thread = std::thread::spawn(move || {
            serve(&folder, &received, |cause| {
                let failure = WriteFailure {
                    folder: folder.clone(),
                    cause,
                };
                *reported.lock().unwrap_or_else(PoisonError::into_inner) = Some(failure);
                wake();
            });
        });
        Self {
            thread: Some((orders, thread)),
            failure,
        }
    }

    pub fn keep(&self, unsaved: Unsaved) {
        self.send(Order::Update(Update::Write(unsaved)));
    }

    /// Removes this window's record, since there is nothing to lose.
    pub fn clear(&self) {
        self.send(Order::Update(Update::Remove));
    }

    pub fn adopt(&self, orphan: Orphan) {
        self.send(Order::Adopt(orphan.claim));
    }

    fn send(&self, order: Order) {
        if let Some((orders, _)) = &self.thread {
            _ = orders.send(order);
        }
    }

    pub fn take_failure(&self) -> Option<WriteFailure> {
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

/// Carries out the orders until the window has ended. Of a batch of updates, only the last counts.
fn serve(folder: &Path, orders: &Receiver<Order>, report: impl Fn(io::Error)) {
    let mut claim: Option<Claim> = None;
    while let Ok(first) = orders.recv() {
        let mut latest = None;
        for order in batch(first, orders) {
            match order {
                Order::Update(update) => latest = Some(update),
                Order::Adopt(adopted) => {
                    if let Some(own) = claim.replace(adopted) {
                        own.remove();
                    }
                    latest = None;
                }
            }
        }
        if let Some(update) = latest
            && let Err(error) = carry_out(update, &mut claim, folder)
        {
            report(error);
        }
    }
}

/// The first order, and those that come within [`BATCH_WINDOW`] of it.
fn batch(first: Order, orders: &Receiver<Order>) -> impl Iterator<Item = Order> {
    let deadline = Instant::now() + BATCH_WINDOW;
    let later = std::iter::from_fn(move || {
        let time_left = deadline.saturating_duration_since(Instant::now());
        orders.recv_timeout(time_left).ok()
    });
    std::iter::once(first).chain(later)
}

fn carry_out(update: Update, claim: &mut Option<Claim>, folder: &Path) -> io::Result<()> {
    match (update, claim.take()) {
        (Update::Write(unsaved), Some(own)) => claim.insert(own).write(&unsaved),
        (Update::Write(unsaved), None) => claim.insert(Claim::fresh(folder)?).write(&unsaved),
        (Update::Remove, Some(own)) => {
            own.remove();
            Ok(())
        }
        (Update::Remove, None) => Ok(()),
    }
}

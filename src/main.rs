//! The `rigscope` program. All of its work is in the library.

/// It asks for huge pages and keeps what is freed. With the system's allocator, page faults are
/// most of a command's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    rigscope::run()
}

fn main() -> std::process::ExitCode {
    rigscope::run()
}

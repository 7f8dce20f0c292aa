//! The `teralife` command.

fn main() -> std::process::ExitCode {
    teralife::run_command_line()
}

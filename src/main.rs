fn main() -> std::process::ExitCode {
    puzzlefuzz::command_line(std::env::args_os())
}
